import { opencode2Rig } from '../rigs/opencode-2.js';
import { restless } from './restless.js';
import { tmuxKey, type Move, type Person } from './tui.js';

const SLASH_COMMAND = /┃ (\/[\w-]+) {2}/g;
/** In the palette, a row ends with its keys: `ctrl+x l`, or `ctrl+c, ctrl+d`. */
const PALETTE_KEYS = / {2}((?:(?:(?:ctrl|alt|shift)\+\S+|[↓↑←→])(?: (?:\S|enter))?(?:, )?)+) *$/gm;
const FOOTER_KEY = /((?:ctrl|shift)\+\w+|\btab|\besc) (?:commands|agents|interrupt)/g;
/**
 * The box has a blank row above and below the text. On the home screen the text is an example. A sidebar may follow.
 * A taller box holds text that ends in blank lines, as when an undo has added its prompt to a draft.
 */
const EMPTY_PROMPT = /(?<!^ *┃.*\n)(?:^ *┃(?: *| {40}.*| +Ask anything.*)\n){3} *┃ +(?:Build|Plan) · .*\n *╹/m;
/** A terminal takes half the width, and every key but the leader. */
const TERMINAL = /╹▀{30,62}(?!▀)/;
/** Dialogs name this key in their title row, and panels in their last. */
const OVERLAY = / {2}esc(?:\/enter)?(?: {2}| *$)|\besc (?:close|back|cancel|dismiss)/m;

const atPrompt = (screen: string) => EMPTY_PROMPT.test(screen) && !OVERLAY.test(screen) && !TERMINAL.test(screen);
const down = (rows: number) => Array<string>(rows).fill('Down');

function movesOf(printed: string): Move[] {
  return printed.split(', ').map((chord) => chord.split(' ').map(tmuxKey).join(' '));
}

async function discover(person: Person) {
  const footer = [...(await person.sees(/ctrl\+p commands/)).matchAll(FOOTER_KEY)].map(([, key]) => key!);
  await person.type('/');
  await person.sees(/┃ \/agents/);
  const commands = await person.scroll(SLASH_COMMAND, down(9));
  await person.press('Escape');
  await person.press('C-u');
  await person.press('C-p');
  await person.sees(/Suggested/);
  const keys = await person.scroll(PALETTE_KEYS, down(8), 4);
  await person.press('Escape');
  // It names these only on the home screen, in a turn, or after an undo.
  return [...commands, ...[...footer, ...keys].flatMap(movesOf), 'BTab', 'Escape Escape', 'C-b', 'C-x r'];
}

restless({
  rig: opencode2Rig,
  discover,
  always: ['/new', '/sessions', '/undo'],
  avoid: {
    '/update': 'It would replace the program under test.',
  },
  late: { '/terminal': TERMINAL, 'C-x t': TERMINAL },
  atPrompt,
  // An undo puts its prompt back in the box, a little later.
  holds: (screen, text) => screen.includes(`┃  ${text}`) && atPrompt(screen.replace(text, ' '.repeat(text.length))),
  leave(screen, attempt) {
    if (OVERLAY.test(screen)) return ['Escape'];
    if (TERMINAL.test(screen)) return ['C-x', 't'];
    // Ctrl+C empties a prompt of several lines, but quits at an empty one.
    if (/┃ +(?:Build|Plan) · /.test(screen)) return attempt % 2 === 0 ? ['C-u'] : ['BSpace', 'C-u'];
    return ['Escape'];
  },
});
