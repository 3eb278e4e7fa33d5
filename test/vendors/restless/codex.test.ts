import { codexRig } from '../rigs/codex.js';
import { restless } from './restless.js';
import { tmuxKey } from './tui.js';

const KEY = /(?<=^ +| {2}| \/ )(\^\w+|(?:shift\+|alt\+)+\S+|f\d+|tab|pgup|pgdn|[←!@])(?= )/gm;
const EMPTY_PROMPT = /^─{20}.*\n› Ask (Codex to do anything|a follow-up question) *\n─{20}/m;
const OLDER_EMPTY_PROMPT = /^› [A-Z].*\n\s*\n? +gpt-5\.5-\w+ \w+ · /m;
const VIEW = /esc (close|back|cancel)|reverse-i-search|Command Center|Side conversation|Side from/i;
/** The command center, with no way back. */
const NO_THREAD = /\? help · ↑\/↓ move/;
const OUTSIDE = 'It reaches for something outside the test.';

const named = (key: string) => tmuxKey(key.replace('^', 'ctrl+').replace('pgup', 'pageup').replace('pgdn', 'pagedown'));

restless({
  rig: codexRig,
  async discover(person) {
    const help = await person.press('?');
    await person.press('Escape');
    await person.press('/');
    const commands = await person.scroll(/^[› ] (\/[\w:-]+) {2}/gm, ['Down', 'Down', 'Down', 'Down']);
    return [...(help.match(KEY) ?? []).map(named), '?', 'Left', 'Escape', 'Escape Escape', ...commands];
  },
  always: ['Left', '/new', '/review', '/resume', 'Escape', '/compact'],
  avoid: Object.fromEntries(
    ['/feedback', '/daemon', '/rc', '/ide', '/plugins', '/voice', 'F8'].map((move) => [move, OUTSIDE]),
  ),
  atPrompt: (screen) =>
    NO_THREAD.test(screen) || ((EMPTY_PROMPT.test(screen) || OLDER_EMPTY_PROMPT.test(screen)) && !VIEW.test(screen)),
  blocks: [/Its conversation has been/],
  leave(screen, attempt) {
    if (/Side (conversation|from)/i.test(screen)) return ['C-c'];
    return [['C-e', 'C-u', 'BSpace'], ['Escape'], ['Escape'], ['q']][attempt % 4]!;
  },
});
