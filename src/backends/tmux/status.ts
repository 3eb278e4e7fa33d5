import type { Agent } from '../../protocol/agent.js';
import { labelOf } from '../../protocol/names.js';
import { isNameOnly, newsOf, standingOf, standingSince, type Standing } from '../../protocol/standing.js';
import { excerpt } from '../../text/words.js';
import type { TaskCounts } from '../backend.js';

/** Each is pushed as a count, in the option `@nexus_<standing>`. */
export const COUNTED = ['busy', 'waiting', 'limited', 'failed', 'done'] as const satisfies Standing[];
export const TASKS_COUNTED = ['review', 'stuck'] as const;
/** Those that the jump key leads to, most urgent first. Among equals, it takes the one that has stood so longest. */
export const JUMPED_TO = ['waiting', 'failed', 'done'] as const satisfies Standing[];
/** The pane to jump to. Empty when there is no such agent, or it has no pane on this server. */
export const JUMP_OPTION = '@nexus_jump';
/** Of the first of those that has failed or is done: its name, and the first line of its cause or answer. */
export const NEWS_OPTION = '@nexus_news';

const NEWS_LENGTH = 80;

export function countOption(standing: Standing | keyof TaskCounts | 'unreachable'): string {
  return `@nexus_${standing}`;
}

/** The global options that show this roster on the server at `socket`. */
export function statusOptions(all: Agent[], socket: string, tasks?: TaskCounts): Record<string, string> {
  // A person here can do nothing for the others.
  const ours = all.filter((agent) => !isNameOnly(agent));
  const agents = ours.filter(({ reachable }) => reachable);
  // Status lines that are in use have no count for a budget.
  const standing = (wanted: Standing): Agent[] =>
    agents.filter((agent) => standingOf(agent).replace('budget', 'limited') === wanted);
  const inOrder = JUMPED_TO.flatMap((each) => standing(each).sort((a, b) => standingSince(a) - standingSince(b)));
  const [next] = inOrder;
  const ended = inOrder.find((agent) => newsOf(agent) !== undefined);
  return {
    ...Object.fromEntries(COUNTED.map((each) => [countOption(each), String(standing(each).length)])),
    ...Object.fromEntries(TASKS_COUNTED.map((each) => [countOption(each), String(tasks?.[each] ?? 0)])),
    [countOption('unreachable')]: String(ours.length - agents.length),
    [JUMP_OPTION]: next?.tmux?.socket === socket ? next.tmux.pane : '',
    [NEWS_OPTION]: ended ? asStatusText(`${labelOf(ended)}: ${newsOf(ended) || 'done'}`) : '',
  };
}

/** tmux reads the value for styles as it draws it. */
function asStatusText(text: string): string {
  return excerpt(text, NEWS_LENGTH).replaceAll('#', '##');
}
