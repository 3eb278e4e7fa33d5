// The lines below the list, and the pages that stand in for it.
import { quote } from 'shell-quote';
import stringWidth from 'string-width';
import { labelOf } from '../../protocol/names.js';
import { isOutOfHand, newsOf } from '../../protocol/standing.js';
import type { Paint } from '../../text/paint.js';
import { excerpt } from '../../text/words.js';
import { cut, fit, wrap } from './cells.js';
import { draftLine } from './draft.js';
import { selectedAgent, type Mode, type State } from './state.js';
import { questionOf, TASK_HELP, taskHints } from './tasks/bars.js';

export type Hint = [keys: string, meaning: string];

const NOTICE_LINES = 3;
const PROMPTS = { message: 'To', answer: 'Answer', reason: 'Why not,' };
const ENTERS = { answer: 'answer', reason: 'deny', add: 'add', comment: 'send to its author' };
const HELP: Hint[] = [
  ['↑ ↓  k j', 'Select an agent. Home and End, or g and G, go to the ends.'],
  ['enter', 'Attach, reviving the agent if it is offline or asleep.'],
  ['m', 'Write it a message.'],
  ['y  A', 'Approve the request on screen: once, or for this conversation.'],
  ['n  N', 'Deny it: at once, or with a reason.'],
  ['1-9  a', 'Answer its question: by number, or by typing.'],
  ['space', 'Read on in a long request, or mark a turn as seen.'],
  ['R', 'Retry: resume it, and send its dead letters again.'],
  ['i', 'Interrupt its turn.'],
  ['p', 'Pause its mail, or lift the pause.'],
  ['r', 'Resume: lift a pause or a limit, and revive it.'],
  ['x x', 'Stop it. It keeps its name and its conversation.'],
  ['/', 'Filter by name, state, harness, model, project or role.'],
  ['pgup pgdn', 'Read back through its record.'],
  ['esc', 'Follow the record again, clear the filter, or hide the notes.'],
  ['tab', 'Go to the tasks.'],
  ['q', 'Quit. The agents keep running.'],
];

export function helpLines({ view, picker }: State, paint: Paint): string[] {
  const help = view === 'tasks' ? TASK_HELP : HELP.filter(([keys]) => !picker || keys !== 'tab');
  return help.map(([keys, meaning]) => `  ${paint('bold', fit(keys, 11))}${meaning}`);
}

export function welcomeLines({ project }: State, paint: Paint): string[] {
  const flag = project === undefined ? '' : `${excerpt(quote(['--project', project]), 40)} `;
  return [
    `  No agents ${flag ? 'in this project' : 'yet'}. Start one in another terminal, and it shows here:`,
    '',
    `    ${paint('bold', `nexus launch ${flag}--name ada <harness>`)}`,
    '',
    paint('dim', '  "nexus harness list" names the harnesses.'),
  ];
}

/** The notice, the line being typed, and the keys. `cursor` is a column of the last line but one. */
export function footerOf(state: State, width: number, paint: Paint): { lines: string[]; cursor?: number } {
  const { mode, notice } = state;
  const keys = hintLine(hintsOf(state), width, paint);
  const said = notice
    ? wrap(excerpt(`${notice.failed ? '✗ ' : ''}${notice.text}`, width * (notice.failed ? NOTICE_LINES : 1)), width)
    : [];
  const noticeLines = said.slice(0, NOTICE_LINES).map((line) => paint(notice?.failed ? 'red' : 'cyan', line));
  if (mode.kind === 'stop') return { lines: [paint('yellow', `Stop ${labelOf(mode.agent)}?`), keys] };
  if (mode.kind === 'land' || mode.kind === 'cancel')
    return { lines: [paint('yellow', cut(questionOf(mode), width)), keys] };
  if (!('draft' in mode)) return { lines: [...(notice ? noticeLines : ['']), keys] };
  const prompt = promptOf(mode);
  const { text, cursor } = draftLine(mode.draft, width - prompt.length);
  return { lines: [...noticeLines, paint('bold', prompt) + text, keys], cursor: prompt.length + cursor };
}

function promptOf(mode: Extract<Mode, { draft: unknown }>): string {
  switch (mode.kind) {
    case 'filter':
      return 'Filter: ';
    case 'add':
      return 'New task: ';
    case 'comment':
      return `Comment on ${mode.task.id}: `;
    default:
      return `${PROMPTS[mode.kind]} ${labelOf(mode.to)}: `;
  }
}

function hintsOf(state: State): Hint[] {
  const { mode, picker } = state;
  switch (mode.kind) {
    case 'help':
      return [['any key', 'back']];
    case 'stop':
    case 'cancel':
    case 'land':
      return [
        [mode.kind === 'land' ? 'l' : 'x', `${mode.kind} it`],
        ['any other key', 'leave it'],
      ];
    case 'filter':
      return [
        ['enter', picker ? 'attach' : 'keep'],
        ['↑↓', 'select'],
        ['esc', 'clear'],
      ];
    case 'message': {
      const [chosen, other] = mode.timing === 'interrupt' ? ['now', 'after its turn'] : ['after its turn', 'now'];
      return [
        ['enter', `send ${chosen}`],
        ['tab', `${other} instead`],
        ['esc', 'cancel'],
      ];
    }
    case 'answer':
    case 'reason':
    case 'add':
    case 'comment':
      return [
        ['enter', ENTERS[mode.kind]],
        ['esc', 'cancel'],
      ];
    case 'list':
      return state.view === 'tasks' ? taskHints(state) : [...agentHints(state), ['?', 'keys'], ['q', 'quit']];
  }
}

/** The keys that make sense for the selected agent, the most useful first. */
function agentHints(state: State): Hint[] {
  const agent = selectedAgent(state);
  const toTasks: Hint | false = !state.picker && ['tab', 'tasks'];
  if (!agent) return toTasks ? [toTasks] : [];
  if (isOutOfHand(agent)) return [['m', 'message'], ['/', 'filter'], ...(toTasks ? [toTasks] : [])];
  const { requests, mode, paused, deadLetters } = agent;
  const [request] = requests;
  const isQuestion = request?.kind === 'question';
  const stalled = agent.state === 'offline' || agent.state === 'limited';
  const hints: (Hint | false)[] = [
    request !== undefined && (isQuestion ? ['a', 'answer'] : ['y', 'approve']),
    request !== undefined && ['n', isQuestion ? 'dismiss' : 'deny'],
    request?.always !== undefined && ['A', 'always'],
    deadLetters > 0 && ['R', 'retry'],
    newsOf(agent) !== undefined && ['space', 'seen'],
    mode === 'headed' && ['enter', 'attach'],
    ['m', 'message'],
    ['/', 'filter'],
    toTasks,
    (agent.state === 'busy' || agent.state === 'waiting') && ['i', 'interrupt'],
    paused || stalled ? ['r', 'resume'] : ['p', 'pause'],
    agent.state !== 'offline' && ['x', 'stop'],
  ];
  return hints.filter((hint) => hint !== false);
}

/** What does not fit is left out, but never the last two, which lead to the rest and to the way out. */
function hintLine(hints: Hint[], width: number, paint: Paint): string {
  const line = hints.map(([keys, meaning]) => `${paint('bold', keys)} ${paint('dim', meaning)}`).join('  ');
  return stringWidth(line) <= width || hints.length <= 2
    ? cut(line, width)
    : hintLine(hints.toSpliced(-3, 1), width, paint);
}
