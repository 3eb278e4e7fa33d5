// Where the lines of `nexus tmux init` belong, and what is wrong with where they are.
import { quote } from 'shell-quote';
import type { Setup } from './setup.js';

export interface Trouble {
  message: string;
  fix: string;
}

const SEGMENT = '#{E:@nexus_status}';
const DEFINES = /^\s*set\S* -g @nexus_status /m;
const REPLACES = /^\s*set(?:-option)?(?: +-[^a\s]+)+ +status-right\s/;
const PLACES = /^[^#\n]*status[-_](?:left|right|format).*@nexus_status/m;
const RUNS_LATE = /^\s*run(?:-shell)? +-\w*b/;

export function whereToAdd({ target: { path }, themed, lines }: Setup): string {
  if (themed) {
    // It runs what follows that line as a shell script.
    return `Paste these lines into ${path}, above its "# EOF" line, and add ${SEGMENT} to tmux_conf_theme_status_right there.`;
  }
  const file = quote([path]);
  const late = `A theme that is loaded with "run -b" replaces the segment. If yours is, take out the -b.`;
  return [
    `These lines belong at the end of ${path}, once:`,
    `  nexus tmux init >> ${file}`,
    `  tmux source-file ${file}`,
    ...(lines.some(({ line }) => RUNS_LATE.test(line)) ? [late] : []),
  ].join('\n');
}

/** Whether the user has added the lines anywhere. */
export function hasLines({ lines, unread, options = '' }: Setup): boolean {
  const texts = [...lines.map(({ line }) => line), ...unread.map(({ text }) => text)];
  return texts.some((text) => DEFINES.test(text)) || isLoaded(options);
}

/** Why the status segment does not show, or will not once tmux has restarted. */
export function findTrouble({ target, themed, lines, unread, options }: Setup): Trouble | undefined {
  const at = lines.findLastIndex(({ line }) => DEFINES.test(line));
  const move = `Move Nexus's lines to the end of ${target.path}.`;
  const stray = at < 0 && unread.find(({ text }) => DEFINES.test(text));
  if (stray) return { message: `Nexus's lines are in ${stray.path}, which your tmux does not read.`, fix: move };

  const last = lines.findLast(({ line }) => REPLACES.test(line));
  const isPlacedApart = lines.some(({ line }) => PLACES.test(line) && !REPLACES.test(line));
  if (at >= 0 && last && !last.line.includes('@nexus_status') && !isPlacedApart) {
    return { message: `${last.path} sets status-right after Nexus's lines, which removes the segment.`, fix: move };
  }

  if (options === undefined || PLACES.test(options)) return undefined;
  if (!isLoaded(options)) {
    const fix = `Run: tmux source-file ${quote([lines[at]?.path ?? target.path])}`;
    return { message: `The running server has not read Nexus's lines.`, fix };
  }
  return {
    message: `Something, such as a theme, has replaced status-right since Nexus's lines, so the segment is gone.`,
    fix: themed
      ? `Add ${SEGMENT} to tmux_conf_theme_status_right in ${target.path}.`
      : `Keep the lines at the end of ${target.path} and load the theme without "run -b", or add ${SEGMENT} to the theme's own settings.`,
  };
}

/** The lines of an earlier release still work, and show less. */
export function findOutdated({ lines }: Setup): Trouble | undefined {
  const last = lines.findLast(({ line }) => DEFINES.test(line));
  if (!last || last.line.includes('@nexus_done')) return undefined;
  return {
    message: `Nexus's lines in ${last.path} do not show who is done or has failed.`,
    fix: 'Replace them with what "nexus tmux init" prints.',
  };
}

/** tmux-resurrect saves the child of a pane's process, which in an agent's pane is the harness. */
export function findRelaunch({ options = '' }: Setup): Trouble | undefined {
  if (!/^@resurrect-processes "?:all:"?$/m.test(options)) return undefined;
  return {
    message: `@resurrect-processes is ":all:", so a restore starts a copy of each agent's harness outside Nexus.`,
    fix: 'Set it to a list of the programs to restore. A message revives an agent.',
  };
}

function isLoaded(options: string): boolean {
  return /^@nexus_status /m.test(options);
}
