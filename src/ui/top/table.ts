// A list with headings and a selection, as both views have one.
import prettyMs from 'pretty-ms';
import type { Paint, Style } from '../../text/paint.js';
import { fill, fit } from './cells.js';
import { windowStart, type Size } from './layout.js';

/** A state has a shape as well as a colour. */
export interface Look {
  mark: string;
  style: Style;
}

export interface Column<Item> {
  title: string;
  /** One column has none, and takes what the others leave. */
  width?: number;
  align?: 'right';
  /** On a list narrower than this, the column makes room for the others. */
  from?: number;
  text(item: Item): string;
  style?(item: Item): Style | undefined;
}

export interface Table<Item> {
  columns: Column<Item>[];
  items: Item[];
  /** The selected item's place, or -1. */
  position: number;
  /** For the last line, after the count of the rows out of sight. */
  note?: string;
  isFaded(item: Item): boolean;
  /** The colour of the selection's bar while it is on this item. */
  barStyle(item: Item): Style | undefined;
}

const GAP = '  ';
/** The selection's mark at the left, and the end of its bar at the right. */
const MARGINS = 3;

export function tableLines<Item>(table: Table<Item>, { width, height }: Size, paint: Paint): string[] {
  const { items, position, note } = table;
  const columns = table.columns.filter(({ from = 0 }) => width >= from);
  const rest = width - MARGINS - columns.reduce((sum, { width = 0 }) => sum + width + GAP.length, -GAP.length);
  const cell = ({ width = Math.max(0, rest), align }: Column<Item>, text: string): string => fit(text, width, align);

  const row = (item: Item, selected: boolean): string => {
    const cells = columns.map((column) => {
      const text = cell(column, column.text(item));
      const style = table.isFaded(item) ? 'dim' : column.style?.(item);
      return style && !selected ? paint(style, text) : text;
    });
    if (!selected) return `  ${cells.join(GAP)}`;
    const [bar, style] = [paint('inverse', `▸ ${cells.join(GAP)} `), table.barStyle(item)];
    return style ? paint(style, bar) : bar;
  };

  const room = Math.max(1, height - 2);
  const start = windowStart(items.length, position, room);
  const below = items.length - start - room;
  const headings = columns.map((column) => cell(column, column.title)).join(GAP);
  const rows = items.slice(start, start + room).map((item, index) => row(item, start + index === position));
  const last = [start > 0 && `↑ ${start} more`, below > 0 && `↓ ${below} more`, note].filter(Boolean).join('   ');
  return fill([paint('dim', `  ${headings}`), ...rows, paint('dim', `  ${last}`)], height);
}

/** The width that a column needs for these texts, within limits. */
export function widest(texts: string[], least: number, most: number): number {
  return Math.min(most, Math.max(least, ...texts.map(({ length }) => length)));
}

/** For a TIME column. */
export function elapsed(ms: number): string {
  return ms < 1000 ? '0s' : prettyMs(ms, { compact: true });
}
