import { opencodeRig } from '../rigs/opencode.js';
import { restless } from './restless.js';
import { tmuxKey, type Move, type Person } from './tui.js';

const KEY = String.raw`(?:(?:ctrl|alt|shift)\+)+\w+(?: \w\b)?`;
/** In the palette, the keys stand at the right edge of an entry. */
const PALETTE_KEYS = new RegExp(String.raw`\w {2,}(${KEY}(?:, ${KEY})*) *$`, 'gm');
const SLASH_COMMAND = /┃ (\/[\w-]+) /g;
/** A dialog has its title and this hint on one line. */
const DIALOG = /\S {2,}esc(\/enter)?( {2,}|$)/m;

/** A view that is only opened changes nothing, so these go on to pick from it. */
const fromPalette = (title: string, ...keys: string[]) => ['C-p', ...title, 'Enter', ...keys].join(' ');
const CHOICES = [
  fromPalette('Fork', 'Enter'),
  'C-x l Down Enter',
  'C-x l C-d C-d',
  'C-x g Enter Enter',
  'C-x m Down Enter',
];
/** Keys that it names only in tips, or in a turn. */
const UNLISTED = ['Escape Escape', 'Tab', 'C-z', 'C-b', '! l s Enter', 'Up', 'Left', 'C-x Down'];

restless({
  rig: opencodeRig,
  discover,
  always: ['/new', '/undo', 'C-z', 'Escape Escape'],
  avoid: { '/update': 'It would replace the pinned program.' },
  atPrompt: (screen) => !DIALOG.test(screen) && draftOn(screen) === '',
  leave(screen) {
    if (/Parent +up/.test(screen) && !DIALOG.test(screen)) return ['Up'];
    // Not ctrl+c, which quits if the prompt has just emptied.
    return !DIALOG.test(screen) && draftOn(screen) ? ['C-k', 'C-u', 'BSpace', 'DC'] : ['Escape'];
  },
});

async function discover(person: Person): Promise<Move[]> {
  await person.sees(opencodeRig.tui.ready);
  await person.type('/');
  await person.sees(/┃ \/agents/);
  // The list wraps round, so steps of five could pass over its end.
  await person.press('Up');
  await person.sees(/┃ \/undo/);
  const commands = await person.scroll(SLASH_COMMAND, Array<string>(5).fill('Down'), 4);
  await person.press('C-c');
  await person.press('C-p');
  await person.sees(DIALOG);
  const listed = await person.scroll(PALETTE_KEYS, ['NPage']);
  await person.press('Escape');
  const keys = listed.flatMap((each) => each.split(', ')).map((chord) => chord.split(' ').map(tmuxKey).join(' '));
  return [...commands, ...keys, 'C-p', ...CHOICES, ...UNLISTED];
}

/** The text in the prompt's box, which ends with a gap, the agent's name and a rule. Undefined without the box. */
function draftOn(screen: string) {
  const lines = screen.split('\n');
  const rule = lines.findLastIndex((line) => line.includes('╹▀'));
  if (rule === -1 || !/┃ {2}\w+ · /.test(lines[rule - 1]!)) return undefined;
  const { index, 0: edge } = /╹▀+/.exec(lines[rule]!)!;
  const top = lines.findLastIndex((line, row) => row < rule && line[index] !== '┃');
  const inside = lines.slice(top + 1, rule - 1).map((line) => line.slice(index + 1, index + edge.length));
  const draft = inside.join('').trim();
  return draft.startsWith('Ask anything') ? '' : draft;
}
