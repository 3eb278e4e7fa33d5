import { configurePi, piRig } from '../rigs/pi.js';
import { restless } from './restless.js';
import { tmuxKey } from './tui.js';

const COMMAND = /^[→ ] ([a-z-]+) {2,}\S/gm;
const KEY = /(?:(?:Ctrl|Alt|Shift)\+)+\w+|Escape/g;
const EMPTY_EDITOR = /^─{3,}.*\n\s*\n─{10,}$(?![\s\S]*^─{10})/m;
const ONLINE = 'It calls a service of its makers.';

restless({
  rig: piRig,
  prepare: (world) => configurePi(world, { compaction: { keepRecentTokens: 1 } }),
  async discover(person) {
    await person.type('/');
    const commands = await person.scroll(COMMAND, ['Down', 'Down', 'Down']);
    await person.press('BSpace');
    await person.make('/hotkeys');
    const keys = (await person.sees(/Run bash command/)).match(KEY) ?? [];
    return [...commands.map((name) => `/${name}`), ...keys.map(tmuxKey), 'Escape', 'C-c'];
  },
  always: ['/new', '/reload', '/compact'],
  avoid: {
    '/share': 'It uploads the conversation.',
    '/bug': ONLINE,
    '/llama': 'It looks for a server of models.',
    'C-z': 'It suspends the program.',
  },
  atPrompt: (screen) => EMPTY_EDITOR.test(screen),
  leave(screen, attempt) {
    // pi has not drawn yet, and would take Esc as the end of its first turn.
    if (!screen.includes('───')) return [];
    return attempt % 2 === 0 ? ['Escape'] : ['C-e', 'C-u', 'BSpace'];
  },
});
