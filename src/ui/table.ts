import Table from 'cli-table3';

const NO_BORDERS = Object.fromEntries(
  'top top-mid top-left top-right bottom bottom-mid bottom-left bottom-right left left-mid mid mid-mid right right-mid'
    .split(' ')
    .map((part) => [part, '']),
);

/** Aligned columns. Cells must be printable already. */
export function table(rows: string[][], colAligns: ('left' | 'right')[] = []): string {
  const style = { 'padding-left': 0, 'padding-right': 0, head: [], border: [] };
  const drawn = new Table({ chars: { ...NO_BORDERS, middle: '  ' }, style, colAligns });
  drawn.push(...rows);
  return drawn.toString().replace(/ +$/gm, '');
}
