export interface Size {
  width: number;
  height: number;
}

export interface Layout {
  /** The record is beside the list, not under it. */
  beside: boolean;
  list: Size;
  pane: Size;
}

/** The columns between the list and the record, when they are side by side. */
const GUTTER = 3;
const BESIDE_FROM_WIDTH = 116;
const WIDEST_LIST = 96;
const SMALLEST_PANE = 4;

/** Shares out the space between the title and the keys. */
export function layOut({ width, height }: Size, items: number, picker: boolean): Layout {
  if (width >= BESIDE_FROM_WIDTH) {
    const list = Math.min(WIDEST_LIST, Math.round(width * 0.55));
    return { beside: true, list: { width: list, height }, pane: { width: width - list - GUTTER, height } };
  }
  // The list has a line of headings, and a last line that counts the items out of sight.
  const list = Math.max(3, Math.min(items + 2, Math.floor(height * (picker ? 0.7 : 0.5))));
  if (height - list < SMALLEST_PANE) return { beside: false, list: { width, height }, pane: { width, height: 0 } };
  return { beside: false, list: { width, height: list }, pane: { width, height: height - list } };
}

/** The first item to show, so that the selected one is as near the middle as the ends allow. */
export function windowStart(items: number, selected: number, height: number): number {
  return Math.max(0, Math.min(selected - Math.floor(height / 2), items - height));
}
