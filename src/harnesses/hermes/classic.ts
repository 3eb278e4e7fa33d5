// The classic CLI tells nobody its conversation but the person who types /status.
import type { Screen } from '../bridge.js';
import { styledRows, textOf } from '../shared/screen.js';

/** Only right above the status bar and the prompt: an answer ends in a frame, and a later command prints more. */
const STATUS =
  /^Session ID: (?<id>\S+)\nPath: (?<home>.+)\n(?:(?:Title|Model|Created|Last Activity|Tokens): .*\n)+Agent Running: No\n(?<bar> ⚕ .*\n)?─+\n(?<prompt>[^─]*)\n─+(?![^])/mu;
const EMPTY_PROMPT = /^(?:[\w-]+ )?[^\w\s]{1,3}$/u;
const IN_BACKGROUND = /[▶⚙⛓] \d/u;

/** What /status says, if that is the last thing that it has printed. */
export function statusShown(screen: Screen): { id: string; home: string; busyWith?: string } | undefined {
  const shown = styledRows(screen).map(textOf).filter(Boolean).join('\n');
  const { id, home, bar = '', prompt = '' } = STATUS.exec(shown)?.groups ?? {};
  if (!id || !home) return undefined;
  if (!EMPTY_PROMPT.test(prompt)) return { id, home, busyWith: 'a draft' };
  return { id, home, busyWith: IN_BACKGROUND.test(bar) ? 'a background job' : undefined };
}
