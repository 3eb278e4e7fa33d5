// How to show the snapshot of a pane in another terminal.
import type { Size } from '../../protocol/terminal.js';
import { CSI, ESC } from '../pty/sequences.js';
import { hasSize, MODES, type Snapshot } from './snapshot.js';

/** What puts an empty terminal in the pane's modes. tmux does not say whether pastes are bracketed, so they always are. */
export function modesOf({ facts }: Snapshot): string {
  const on = Object.entries(MODES).filter(([flag]) => facts[flag as keyof typeof MODES] === '1');
  const extendedKeys = /^Ext (\d)/.exec(facts.pane_key_mode)?.[1];
  return [
    facts.alternate_on === '1' ? `${CSI}?1049h` : '',
    ...on.map(([, mode]) => `${CSI}?${mode}h`),
    facts.keypad_flag === '1' ? `${ESC}=` : '',
    extendedKeys ? `${CSI}>4;${extendedKeys}m` : '',
    `${CSI}?2004h`,
  ].join('');
}

/** Draws over all that a terminal shows. Of a larger pane it shows the left, and the rows around the cursor. */
export function drawingOf(snapshot: Snapshot, size: Size): string {
  const { facts, lines } = snapshot;
  const [column, row] = [Number(facts.cursor_x), Number(facts.cursor_y)];
  const top = Math.max(0, Math.min(lines.length - size.rows, row - Math.floor(size.rows / 2)));
  // A line starts in the colours that the one before it ended in.
  const colours = lines.slice(0, top).flatMap((line) => line.match(/\p{Cc}\[[\d:;]*m/gu) ?? []);
  const rows = lines.slice(top, top + size.rows).map((line, index) => `${CSI}${index + 1}H${line}`);
  const [upper, lower] = [facts.scroll_region_upper, facts.scroll_region_lower].map((edge) => Number(edge) + 1);
  const hasRegion = hasSize(snapshot, size) && (upper !== 1 || lower !== size.rows);
  return [
    // Line by line, since some terminals move a screen that is erased whole into their history.
    `${CSI}?2026h${CSI}?7l${CSI}0m`,
    ...Array.from({ length: size.rows }, (_, index) => `${CSI}${index + 1}H${CSI}K`),
    ...colours,
    ...rows,
    `${CSI}0m${hasRegion ? `${CSI}${upper};${lower}r` : ''}${CSI}${row - top + 1};${column + 1}H`,
    `${CSI}?7${facts.wrap_flag === '1' ? 'h' : 'l'}${CSI}?25${facts.cursor_flag === '1' ? 'h' : 'l'}${CSI}?2026l`,
  ].join('');
}
