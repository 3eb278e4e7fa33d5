// Reads what a terminal shows, to tell what a person has typed from a TUI's own hints.
import type { Screen } from '../bridge.js';

interface Style {
  dim: boolean;
  /** Some TUIs draw their cursor this way. */
  inverse: boolean;
  /** The foreground: a palette index such as "8", "r;g;b", or undefined for the terminal's own. */
  colour?: string;
}

/** Neighbouring characters of one style. */
export interface Run extends Style {
  text: string;
}

const PLAIN: Style = { dim: false, inverse: false, colour: undefined };
/** An SGR sequence, with its parameters; a hyperlink or a change of character set, which show nothing; or text. */
// eslint-disable-next-line no-control-regex
const TOKEN = /\x1b\[([\d;:]*)m|\x1b].*?(?:\x07|\x1b\\)|([^\x1b\x0e\x0f]+)/g;
/** One parameter, or a colour with those that belong to it. */
const PARAMETER = /[345]8;(?:5;\d+|2;\d+;\d+;\d+)|[\d:]+/g;
const SWITCHES: Record<string, Partial<Style>> = {
  0: PLAIN,
  2: { dim: true },
  7: { inverse: true },
  22: { dim: false },
  27: { inverse: false },
  39: { colour: undefined },
};

/** The runs of each row. */
export function styledRows({ lines }: Screen): Run[][] {
  let style = PLAIN;
  return lines.map((line) =>
    [...line.matchAll(TOKEN)].flatMap(([, parameters, text]) => {
      if (parameters !== undefined) style = (parameters.match(PARAMETER) ?? ['0']).reduce(restyle, style);
      return text ? { ...style, text } : [];
    }),
  );
}

/** The text of some runs, without the spaces at its end. A no-break space becomes a plain one. */
export function textOf(runs: Run[]): string {
  const text = runs.map((run) => run.text).join('');
  return text.replaceAll('\xa0', ' ').trimEnd();
}

/** The same with spaces in place of the hints, which are the dim runs unless a TUI marks them another way. */
export function withoutHints(runs: Run[], isHint = (run: Run): boolean => run.dim): string {
  return textOf(runs.map((run) => (isHint(run) ? { ...run, text: ' '.repeat(run.text.length) } : run)));
}

function restyle(style: Style, parameter: string): Style {
  const [, extended] = /^38[;:][25][;:]+(.*)/.exec(parameter) ?? [];
  if (extended) return { ...style, colour: extended.replaceAll(':', ';') };
  // The same colour has one name, whichever way a backend writes it.
  const [, range, index] = /^([39])([0-7])$/.exec(parameter) ?? [];
  if (range) return { ...style, colour: String(Number(index) + (range === '9' ? 8 : 0)) };
  return { ...style, ...SWITCHES[parameter] };
}
