// The first line: the counts of the view on screen, and what waits in the other.
import stringWidth from 'string-width';
import { standingOf, URGENCY } from '../../protocol/standing.js';
import type { Paint, Style } from '../../text/paint.js';
import { excerpt, grouped } from '../../text/words.js';
import { spread } from './cells.js';
import { LOOKS } from './list.js';
import { listed, type State } from './state.js';
import { TASK_LOOKS } from './tasks/list.js';
import { OPEN_STAGES, stageOf } from './tasks/order.js';
import { listedTasks } from './tasks/state.js';

interface Count {
  amount: number;
  words: string;
  style: Style;
  needsPerson: boolean;
}

export function titleLine(state: State, width: number, paint: Paint): string {
  const { view, picker, project } = state;
  const [agents, tasks] = [agentCounts(state), taskCounts(state)];
  const [ours, theirs, other] = view === 'tasks' ? [tasks, agents, 'agents'] : [agents, tasks, 'tasks'];
  const name = picker ? 'Pick an agent' : excerpt(project ?? 'Nexus', 24) + (view === 'tasks' ? ' tasks' : '');
  const leftOf = (counts: Count[]): string => `${paint('bold', name)}   ${joined(counts, paint)}`;
  const filtered = filterWords(state, paint);
  const room = width - stringWidth(filtered) - 3;
  const right = [glimpse(other, theirs, leftOf(ours), room, paint), filtered].filter(Boolean).join('   ');
  // The least urgent counts give way, and each of them whole.
  const most = width - (right ? stringWidth(right) + 2 : 0);
  const fitting = ours.filter((_, index) => stringWidth(leftOf(ours.slice(0, index + 1))) <= most);
  return spread(leftOf(fitting).trimEnd(), right, width);
}

/** All of the other view's counts if they fit. Failing that, those that need a person, even at the cost of ours. */
function glimpse(name: string, counts: Count[], left: string, room: number, paint: Paint): string {
  const urgent = counts.filter(({ needsPerson }) => needsPerson);
  const amount = urgent.reduce((sum, count) => sum + count.amount, 0);
  const summed: Count[] = urgent.slice(0, 1).map((first) => ({ ...first, amount, words: 'for you' }));
  const choices: [Count[], number][] = [
    [counts, room - stringWidth(left)],
    [urgent, room / 2],
    [summed, room - 12],
  ];
  const wordsOf = (some: Count[]): string => `${paint('dim', `${name}:`)} ${joined(some, paint)}`;
  const [chosen] = choices.find(([some, most]) => some.length > 0 && stringWidth(wordsOf(some)) <= most) ?? [];
  return chosen ? wordsOf(chosen) : '';
}

function agentCounts({ agents }: State): Count[] {
  const reached = agents.filter(({ reachable }) => reachable);
  const lost: Count = {
    amount: agents.length - reached.length,
    words: 'unreachable',
    style: 'yellow',
    needsPerson: false,
  };
  const counts = URGENCY.map((standing) => ({
    amount: reached.filter((agent) => standingOf(agent) === standing).length,
    words: standing === 'budget' ? 'at budget' : standing,
    style: LOOKS[standing].style,
    needsPerson: ['waiting', 'failed', 'limited', 'budget'].includes(standing),
  }));
  return [...counts, lost].filter(({ amount }) => amount > 0);
}

function taskCounts({ board, project }: State): Count[] {
  const unlisted = project === undefined ? board.moreQueued : 0;
  return OPEN_STAGES.map((stage) => ({
    amount: board.tasks.filter((task) => stageOf(task) === stage).length + (stage === 'queued' ? unlisted : 0),
    words: stage === 'review' ? 'in review' : stage,
    style: TASK_LOOKS[stage].style,
    needsPerson: ['review', 'stuck', 'held'].includes(stage),
  })).filter(({ amount }) => amount > 0);
}

function joined(counts: Count[], paint: Paint): string {
  return counts
    .map(({ amount, words, style }) => paint(style, `${grouped(amount)} ${words}`))
    .join(paint('dim', ' · '));
}

function filterWords(state: State, paint: Paint): string {
  const { view, board, agents } = state;
  const [filter, some, all] =
    view === 'tasks' ? [board.filter, listedTasks(board), board.tasks] : [state.filter, listed(state), agents];
  return filter && `/${excerpt(filter, 16)}  ${paint('dim', `${some.length} of ${all.length}`)}`;
}
