import type { Adoptable } from '../protocol/adoption.js';
import type { Paint } from '../text/paint.js';
import { oneLine, printable } from '../text/strings.js';
import { excerpt } from '../text/words.js';
import { table } from './table.js';

const TITLES = ['PANE', 'POSITION', 'HARNESS', 'STATE', 'DIRECTORY', 'ARGUMENTS'];
const ARGUMENTS_LENGTH = 40;

export function adoptableTable(found: Adoptable[], paint: Paint): string {
  if (found.length === 0) return 'No pane of this tmux server has a TUI that was started by hand.';
  const state = ({ refusal, busyWith }: Adoptable): string =>
    refusal ? paint('red', 'refused') : busyWith ? paint('yellow', `has ${busyWith}`) : paint('green', 'idle');
  const rows = found.map((each) => {
    const { pane, position, harness, cwd, argv } = each;
    return [pane, oneLine(position), harness, state(each), oneLine(cwd), excerpt(argv.join(' '), ARGUMENTS_LENGTH)];
  });
  const refusals = found.flatMap(({ pane, refusal }) => (refusal ? `${pane}: ${printable(refusal)}` : []));
  const first = found.find(({ refusal }) => !refusal);
  const hint = first ? [paint('dim', `Take one in with "nexus adopt ${first.pane} --name NAME".`)] : [];
  return [table([TITLES.map((title) => paint('dim', title)), ...rows]), ...refusals, ...hint].join('\n\n');
}
