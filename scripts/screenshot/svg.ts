// Draws what a terminal shows as SVG, cell for cell.
import type { IBufferCell, Terminal } from '@xterm/headless';

const [WIDTH, HEIGHT, FONT_SIZE, PADDING, TITLE_BAR] = [8.4, 18, 14, 12, 34];
const FRAME_S = 3;
const FONTS = "Menlo, 'DejaVu Sans Mono', Consolas, monospace";
const [BACKGROUND, FOREGROUND] = ['#14171c', '#d5dae2'];
const ANSI = '#14171c #f07178 #8fce7a #e8c170 #6fa8f5 #c792ea #62c6d4 #d5dae2 #6b7380'.split(' ');

/** Lines and blocks are drawn as rectangles, so that they join in any font: x, y, width and height, in cells. */
type Shape = [number, number, number, number];
const QUADRANTS = ' ▘▝▀▖▌▞▛▗▚▐▜▄▙▟█';
const ACROSS: Shape = [0, 0.47, 1, 0.06];
const upright = (x: number, y: number, width: number, height: number): Shape => [x - width / 2, y, width, height];
const SHAPES: Record<string, Shape[]> = {
  '─': [ACROSS],
  '│': [upright(0.5, 0, 0.12, 1)],
  '┃': [upright(0.5, 0, 0.34, 1)],
  '┬': [ACROSS, upright(0.5, 0.5, 0.12, 0.5)],
  // Few fonts have these.
  '⎿': [upright(0.3, 0, 0.12, 0.7), [0.3, 0.64, 0.7, 0.06]],
  '⏸': [upright(0.25, 0.25, 0.3, 0.5), upright(0.75, 0.25, 0.3, 0.5)],
};

interface Run {
  column: number;
  columns: number;
  text: string;
  colour: string;
  ground: string;
  /** Further attributes. */
  style: string;
}

/** Plays the frames in a loop. A reader that shows no animation, or is asked for none, shows the first. */
export function toSvg({ cols, rows }: Terminal, frames: string[], label: string): string {
  const [width, height] = [round(cols * WIDTH + 2 * PADDING), rows * HEIGHT + TITLE_BAR + 2 * PADDING];
  const shown = frames.map((frame, index) => {
    const timing = `style="animation-delay:${(index - frames.length) * FRAME_S}s"`;
    return `<g class="frame" opacity="${index === 0 ? 1 : 0}" ${timing}>\n${frame}\n</g>`;
  });
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${height}" font-family="${FONTS}" font-size="${FONT_SIZE}" fill="${FOREGROUND}">`,
    `<style>@keyframes show{0%{opacity:1}${(100 / frames.length).toFixed(4)}%,100%{opacity:0}}`,
    `@media (prefers-reduced-motion:no-preference){.frame{animation:show ${frames.length * FRAME_S}s step-end infinite}}</style>`,
    `<rect width="100%" height="100%" rx="8" fill="${BACKGROUND}"/>`,
    `<path d="M0 ${TITLE_BAR}V8q0-8 8-8H${round(width - 8)}q8 0 8 8V${TITLE_BAR}z" fill="#262b33"/>`,
    `<text x="${round(width - PADDING - WIDTH)}" y="22" text-anchor="end" font-size="12" opacity=".7">${escape(label)}</text>`,
    ...shown,
    '</svg>\n',
  ].join('\n');
}

/** What the terminal shows at this moment, under a caption. */
export function frameOf(terminal: Terminal, caption: string): string {
  const rows = Array.from({ length: terminal.rows }, (_, row) => runsOf(terminal, row));
  const layer = (draw: (run: Run, row: number) => string): string[] =>
    rows.map((runs, row) => runs.map((run) => draw(run, row)).join('')).filter(Boolean);
  return [
    `<text x="${PADDING + WIDTH}" y="22" font-weight="bold">${escape(caption)}</text>`,
    `<g transform="translate(${PADDING} ${TITLE_BAR + PADDING})">`,
    ...layer(({ column, columns, ground }, row) =>
      ground === BACKGROUND ? '' : rectangle([column, row, columns, 1], ground),
    ),
    ...layer(glyphs),
    '</g>',
  ].join('\n');
}

function runsOf({ buffer: { active }, cols }: Terminal, row: number): Run[] {
  const runs: Run[] = [];
  for (let column = 0; column < cols; column++) {
    const cell = active.getLine(active.baseY + row)?.getCell(column);
    if (!cell?.getWidth()) continue;
    const run = { column, columns: cell.getWidth(), text: cell.getChars().replace('⏵', '▸') || ' ', ...lookOf(cell) };
    const last = runs.at(-1);
    // Only ASCII is sure to be one cell wide in the reader's font.
    const joins = last && /^([!-~]+| +|─+)$/.test(last.text + run.text);
    if (joins && last.colour === run.colour && last.ground === run.ground && last.style === run.style) {
      Object.assign(last, { text: last.text + run.text, columns: last.columns + 1 });
    } else runs.push(run);
  }
  return runs;
}

function lookOf(cell: IBufferCell): Pick<Run, 'colour' | 'ground' | 'style'> {
  const front = cell.isFgDefault() ? FOREGROUND : colourOf(cell.getFgColor(), cell.isFgRGB());
  const back = cell.isBgDefault() ? BACKGROUND : colourOf(cell.getBgColor(), cell.isBgRGB());
  const style = [
    cell.isBold() && ' font-weight="bold"',
    cell.isItalic() && ' font-style="italic"',
    cell.isDim() && ' opacity=".55"',
  ];
  const [colour, ground] = cell.isInverse() ? [back, front] : [front, back];
  return { colour, ground, style: style.filter(Boolean).join('') };
}

function colourOf(code: number, isRgb: boolean): string {
  if (isRgb) return `#${code.toString(16).padStart(6, '0')}`;
  if (code < 16) return ANSI[code] ?? ANSI[code - 8] ?? FOREGROUND;
  if (code >= 232) return colourOf((8 + (code - 232) * 10) * 0x010101, true);
  const levels = [36, 6, 1].map((step) => Math.floor((code - 16) / step) % 6);
  return `rgb(${levels.map((level) => level && 55 + level * 40).join()})`;
}

function glyphs({ column, columns, text, colour, style }: Run, row: number): string {
  if (text.trim() === '') return '';
  const shapes = shapesOf(text.charAt(0)).map(([x, y, width, height]) =>
    rectangle([column + x, row + y, width * columns, height], colour, style),
  );
  const place = `x="${round(column * WIDTH)}" y="${row * HEIGHT + FONT_SIZE - 0.5}"`;
  const fill = colour === FOREGROUND ? '' : ` fill="${colour}"`;
  return shapes.join('') || `<text ${place}${fill}${style}>${escape(text)}</text>`;
}

function shapesOf(character: string): Shape[] {
  const bits = Math.max(0, QUADRANTS.indexOf(character));
  const corners = [0, 1, 2, 3].filter((corner) => bits & (1 << corner));
  return SHAPES[character] ?? corners.map((corner) => [(corner % 2) / 2, (corner >> 1) / 2, 0.5, 0.5]);
}

function rectangle([x, y, width, height]: Shape, fill: string, style = ''): string {
  const size = `width="${round(width * WIDTH)}" height="${round(height * HEIGHT)}"`;
  return `<rect x="${round(x * WIDTH)}" y="${round(y * HEIGHT)}" ${size} fill="${fill}"${style} shape-rendering="crispEdges"/>`;
}

function round(length: number): number {
  return Math.round(length * 10) / 10;
}

function escape(text: string): string {
  return text.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);
}
