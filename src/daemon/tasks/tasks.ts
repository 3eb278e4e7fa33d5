import { rmSync } from 'node:fs';
import { paths } from '../../install/home.js';
import { isFar } from '../../protocol/address.js';
import type { Duty } from '../../protocol/choices.js';
import type { Budget } from '../../protocol/budget.js';
import { mergeLaunch } from '../../protocol/launch-merge.js';
import type { Unattended } from '../../protocol/launch-options.js';
import { messageOf } from '../../protocol/errors.js';
import type { PostingSight } from '../../protocol/posting.js';
import type { Descriptor } from '../../protocol/stored.js';
import type { StoredTask } from '../../protocol/stored-task.js';
import { hasEnded, type Task, type TaskState } from '../../protocol/task.js';
import type { TaskFile } from '../../store/tasks.js';
import { Turns } from '../../system/turns.js';
import type { Member } from '../agents/member.js';
import type { Daemon } from '../daemon.js';
import { Board } from './board.js';
import { Dispatcher } from './dispatcher.js';
import { Lookouts } from './far/lookouts.js';
import { Hiring, mayHire } from './hiring.js';
import { Holds } from './holds.js';
import { Lacks } from './lacks.js';
import { Lanes } from './lanes.js';
import { Origins, projectOf, teamFileOf } from './origins.js';
import { Overlaps } from './overlaps.js';
import { Postings } from './posted/postings.js';
import { keepRecord } from './records.js';
import { choicesOf } from './seats.js';
import { viewOf } from './views.js';

const AGENT_FAILURES = ['launch_failed', 'revive_failed', 'harness_error'];
const MOST_FAILURES = 8;

/** The parts that carry tasks, wired to each other and to what happens to agents. */
export class Tasks {
  readonly board: Board;
  readonly origins: Origins;
  readonly holds: Holds;
  readonly lanes: Lanes;
  readonly dispatcher: Dispatcher;
  readonly hiring: Hiring;
  /** This machine's authors on others, and those of others on this one. */
  readonly lookouts: Lookouts;
  readonly postings: Postings;
  readonly lacks = new Lacks();
  /** For what crosses a link, by repository or author. A request may outlast its link, and be made again. */
  readonly turns = new Turns();
  /** The ids of mail that the last daemon may have sent without noting it. */
  readonly unsure = new Set<string>();
  /** Their authors have replaced a commit that was in review, unasked, and nobody has been told. */
  readonly swapped = new WeakSet<StoredTask>();
  readonly #overlaps: Overlaps;
  /** By origin. */
  readonly #failures = new Map<string, number>();

  constructor(
    private readonly daemon: Daemon,
    file: TaskFile,
  ) {
    const { events } = daemon;
    this.board = new Board(file, (task, before) => this.#changed(task, before));
    this.origins = new Origins(daemon, file);
    this.lanes = new Lanes(daemon);
    this.dispatcher = new Dispatcher(daemon);
    this.hiring = new Hiring(daemon);
    this.postings = new Postings(daemon);
    this.lookouts = new Lookouts(daemon, {
      onSight: (id, sight, before) => this.#sighted(id, sight, before),
      onContact: (id) => {
        for (const task of this.board.far) if (task.machine?.id === id) this.dispatcher.consider(task);
        for (const origin of file.origins.keys())
          if (this.holds.get(origin)?.reason === 'settings') this.holds.lift(origin);
        this.dispatcher.consider();
      },
    });
    this.#overlaps = new Overlaps(daemon);
    this.holds = new Holds(daemon);
    events.on('agent', (id) => this.#heardOf(id));
    events.on('removed', (id) => this.#heardOf(id));
    events.on('machine', () => this.lacks.forget());
    events.on('typed', (id) => this.#typedTo(id));
    events.on('message', ({ letter }) => isFar(letter.to.id) && this.#heardOf(letter.to.id));
  }

  /** Carries on with all that the last daemon left open. */
  takeOver(): void {
    const { board, dispatcher } = this;
    rmSync(paths.transfers(this.daemon.home), { recursive: true, force: true });
    for (const task of board.file.tasks.values()) {
      const { news, author, reviewer, state } = task;
      const letters = [author, reviewer].flatMap((seat) => (seat?.letter?.sent === false ? seat.letter.id : []));
      for (const id of [...letters, ...(news ? [news] : [])]) this.unsure.add(id);
      const isOrphan = state === 'queued' && board.awaitedBy(task).some((before) => hasEnded(before.state));
      if (news || author || reviewer || isOrphan || state === 'checking') dispatcher.consider(task);
    }
    if (board.ready.size > 0) dispatcher.consider();
  }

  dutiesOf(agent: Readonly<Descriptor>): Duty[] {
    const task = this.launchedFor(agent.sessionId);
    if (task) return [task.reviewer?.id === agent.sessionId ? 'reviewer' : 'author'];
    if (this.postings.get(agent.sessionId)) return ['author'];
    return this.wouldHire(agent, agent.name) ? ['hirer'] : [];
  }

  /** A budget or a setting may have changed, for queued tasks or for authors on other machines. */
  reconsider(): void {
    for (const task of this.board.far) this.dispatcher.consider(task);
    this.dispatcher.consider();
  }

  launchedFor(sessionId: string): StoredTask | undefined {
    const task = this.board.ofAgent(sessionId);
    return task?.borrowed ? undefined : task;
  }

  /** A later author, and the choice of a reviewer, go by the harness that the work is on now. */
  followHandoff({ id, data: { harness } }: Member): void {
    const task = this.launchedFor(id);
    if (task?.author?.id === id) this.board.update(task, { harness, author: { ...task.author, harness } });
    if (task?.reviewer?.id === id) this.board.update(task, { reviewer: { ...task.reviewer, harness } });
  }

  /** Its own, over its team file's, over the settings. A team file that cannot be read lifts no budget. */
  choicesOf(task: StoredTask): Unattended {
    const team = this.origins.readableTeamOf(task) ?? this.origins.lastTeamOf(task);
    const { onLimit, sleepAfter, budget, dailyBudget } = choicesOf(team, task.origin);
    const own = { onLimit, sleepAfter, budget: task.budget ?? budget, dailyBudget };
    return mergeLaunch(this.daemon.settings.unattended, own);
  }

  /** Its own, and its project's for the day. */
  budgetsOf(task: StoredTask): Budget[] {
    const { budgets } = this.daemon;
    const choices = this.choicesOf(task);
    const found = [budgets.ofTask(task, choices), budgets.ofDay(projectOf(this.origins.of(task)), choices)];
    return found.filter((budget) => budget !== undefined);
  }

  /** A team file that cannot be read names nobody. */
  wouldHire(agent: Readonly<Descriptor>, name: string | null): boolean {
    try {
      return mayHire(this.origins, agent, name);
    } catch (error) {
      this.daemon.log.warn(`It is not known who may add tasks: ${messageOf(error)}`);
      return false;
    }
  }

  /** For an agent that is about to be removed. */
  keepRecordOf(sessionId: string): void {
    const task = this.board.ofAgent(sessionId);
    if (task) keepRecord(this.daemon.home, task, sessionId);
  }

  view(id: string): Task {
    return viewOf(this.daemon, this.board.find(id));
  }

  /** The tasks that still have an author on that machine. */
  on(machineId: string): StoredTask[] {
    return [...this.board.far].filter(({ machine }) => machine?.id === machineId);
  }

  counts(): { review: number; stuck: number } {
    const review = [...this.board.parked].filter(({ state }) => state === 'review').length;
    return { review, stuck: this.board.parked.size - review };
  }

  async stop(): Promise<void> {
    await Promise.all(this.lanes.all().map((lane) => lane.stop()));
  }

  #heardOf(sessionId: string): void {
    const task = this.board.ofAgent(sessionId);
    if (!task) return;
    const member = this.daemon.roster.get(sessionId);
    if (member?.lastTurn && task.author?.id === sessionId) this.#overlaps.noteTurn(task, member.lastTurn.at);
    // The task says when it is done, and its agent's "done" would only count that twice, or too early.
    if (member?.lastTurn?.outcome === 'completed' && !task.borrowed) this.daemon.outcomes.markSeen(member);
    this.dispatcher.consider(task);
  }

  #sighted(seatId: string, { spent, lastTurn }: PostingSight, before: PostingSight | undefined): void {
    const task = this.board.ofAgent(seatId);
    if (!task) return;
    this.daemon.budgets.countFar(seatId, spent, task, projectOf(this.origins.of(task)));
    // That machine's clock may be off.
    if (before && lastTurn?.turn !== before.lastTurn?.turn) this.#overlaps.noteTurn(task, new Date().toISOString());
    this.dispatcher.consider(task);
  }

  /** A provider or a registry that is down would otherwise make the whole backlog stuck, one task after another. */
  #countFailures(task: StoredTask): void {
    const { id, origin, state, error } = task;
    if (state === 'checking' || state === 'answered') this.#failures.delete(origin);
    if (state !== 'stuck' || !AGENT_FAILURES.includes(error?.code ?? '')) return;
    const failures = (this.#failures.get(origin) ?? 0) + 1;
    this.#failures.set(origin, failures % MOST_FAILURES);
    if (failures < MOST_FAILURES) return;
    const message = `The agents of ${MOST_FAILURES} tasks in a row have failed, so no more are started. Fix what "nexus task show ${id}" says, then retry any task.`;
    this.holds.put(origin, id, { reason: 'failing', message, watched: [teamFileOf({ directory: origin })] });
  }

  #typedTo(sessionId: string): void {
    const task = this.board.ofAgent(sessionId);
    this.hiring.personActed();
    if (task?.author?.id === sessionId && task.state !== 'working') this.dispatcher.typedTo.add(task);
  }

  #changed(task: StoredTask, before: TaskState | null | undefined): void {
    const { daemon, board, dispatcher, holds } = this;
    const { id, state, title } = task;
    dispatcher.consider(task);
    daemon.events.emit('task', id);
    if (before === undefined) return;
    daemon.log.info(`${id} is ${state}${task.error ? `: ${task.error.message.split('\n')[0]}` : ''}`);
    dispatcher.typedTo.delete(task);
    if (state !== 'review') dispatcher.spare.delete(task);
    if (state !== 'checking') holds.lift(id);
    if (state === 'landed') holds.forgetSaid();
    this.#countFailures(task);
    if (hasEnded(state)) for (const next of board.dependentsOf(task)) dispatcher.consider(next);
    // A budget has an alert of its own.
    if ((state !== 'review' && state !== 'stuck') || task.error?.code === 'budget') return;
    const text =
      state === 'review' ? `${id} is ready for review: ${title}` : `${id} is stuck. ${viewOf(daemon, task).detail}`;
    daemon.events.emit('alert', { kind: state, agent: task.agent ?? id, task: id, text });
  }
}
