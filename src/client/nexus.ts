import { resolve } from 'node:path';
import { defaultHome } from '../install/home.js';
import type { AddedHarness, AvailableHarnesses } from '../protocol/adding.js';
import type { Adoptable } from '../protocol/adoption.js';
import type { Agent, Removed, Retried, Waited } from '../protocol/agent.js';
import { checkBody } from '../protocol/body.js';
import type { Alerted, NexusEvent } from '../protocol/events.js';
import type { HarnessCheck } from '../protocol/harness-check.js';
import type { HarnessInfo } from '../protocol/harness-info.js';
import { newId } from '../protocol/ids.js';
import type { Machine } from '../protocol/machine.js';
import type { Message, Timing } from '../protocol/message.js';
import type { Answered, Reply } from '../protocol/request.js';
import type { Restored } from '../protocol/restore.js';
import type { Row } from '../protocol/row.js';
import type { Installed, Uninstalled } from '../protocol/service.js';
import type { Checkout, Diff, Task, TaskBoard } from '../protocol/task.js';
import type { UsageGroup } from '../protocol/usage-report.js';
import type { Device } from '../protocol/web.js';
import type { Pruned, Worktree } from '../protocol/worktree.js';
import { pick } from '../system/environment.js';
import { Calls } from './calls.js';
import { change } from './changing.js';
import { machineOf, onMachine } from './far-launch.js';
import { fork, launch } from './launching.js';
import { linkMachine } from './machines.js';
import type {
  AddHarnessOptions,
  AdoptOptions,
  AdoptWatch,
  ApproveOptions,
  AskOptions,
  AtTurn,
  ChangeOptions,
  ChangeWatch,
  CheckOptions,
  ConnectOptions,
  DenyOptions,
  ForkOptions,
  Group,
  EventOptions,
  LandOptions,
  LaunchOptions,
  LaunchWatch,
  LogOptions,
  MachineOptions,
  MessageFilter,
  NexusOptions,
  Patience,
  PruneOptions,
  RegistryOptions,
  RemoveOptions,
  RestartOptions,
  ResumeOptions,
  RunOptions,
  RunResult,
  SendOptions,
  ServiceOptions,
  StreamOptions,
  TaskFilter,
  TaskOptions,
  UsageFilter,
  WaitOptions,
} from './options.js';
import { ask, send } from './sending.js';
import { readInbox, readLog, takeMail } from './streams.js';
import { addTask, land, waitForTasks } from './tasks.js';
import { usage, type UsageRow } from './usage.js';
import { first, waitFor } from './waiting.js';

/**
 * Nexus for scripts. The first call starts the daemon if none runs, and nothing needs closing.
 * `agent` is a name, `name@machine`, a session id or a unique prefix of one. Failures reject with a NexusError.
 */
export class Nexus {
  /** @internal */
  readonly calls: Calls;

  constructor({ env = process.env, home = defaultHome(env), as }: NexusOptions = {}) {
    this.calls = new Calls({ home: resolve(home), env, as });
  }

  /** Resolves once the agent is ready, or is known to be waiting for a person. */
  launch(options: LaunchOptions, watch: LaunchWatch = {}): Promise<Agent> {
    return launch(this.calls, this.#placed(options), watch);
  }

  /** Branches an agent's conversation into a new agent, once its turn has ended. */
  fork(agent: string, options: ForkOptions, watch: LaunchWatch = {}): Promise<Agent> {
    return fork(this.calls, { ...options, agent }, watch);
  }

  /** The vendors' TUIs that were started by hand, on the tmux server of this client's environment. */
  adoptable(): Promise<Adoptable[]> {
    return this.calls.call('adoptable', {});
  }

  /** Restarts the TUI in a tmux pane as an agent, once it is idle. Until then, `signal` calls it off. */
  adopt(pane: string, options: AdoptOptions, { onProgress, signal }: AdoptWatch = {}): Promise<Agent> {
    const request = { ...options, pane, id: newId('s') };
    return this.calls.follow('adopt', request, { signal, onProgress });
  }

  /** Launches an agent for one message, waits for its turn and removes it, however that ends. */
  async run(options: LaunchOptions, body: string, watch: RunOptions = {}): Promise<RunResult> {
    const { runOnce } = await import('./run-once.js');
    return runOnce(this.calls, this.#placed(options), body, watch);
  }

  /** Joins as a program of your own. Pass the token as NEXUS_TOKEN to a second client, and `listen` on that. */
  register(name: string, harness?: string): Promise<Agent & { token: string }> {
    return this.calls.call('register', { name, harness });
  }

  members(group: Group = {}): Promise<Agent[]> {
    return this.calls.call('members', group);
  }

  show(agent: string): Promise<Agent> {
    return this.calls.call('show', { agent });
  }

  /** Resolves once the message is on disk. */
  send(agent: string, body: string, options: SendOptions = {}): Promise<Message> {
    return send(this.calls, agent, body, options);
  }

  /** Sends and waits. The message comes back with an `answer`, unless it failed or was cancelled. */
  ask(agent: string, body: string, options: AskOptions = {}): Promise<Message> {
    return ask(this.calls, agent, body, options);
  }

  /** Sends to whoever last wrote to the caller. */
  reply(body: string, options: SendOptions = {}): Promise<Message> {
    return send(this.calls, undefined, body, options);
  }

  async broadcast(body: string, options: Group & { timing?: Timing } = {}): Promise<Message[]> {
    checkBody(body);
    return this.calls.call('broadcast', { ...options, body });
  }

  wait(agent: string, options: WaitOptions = {}): Promise<Agent & Waited> {
    return waitFor(this.calls, [agent], options, first);
  }

  /** Resolves once each of them has got there. */
  waitAll(agents: string[], options: WaitOptions = {}): Promise<(Agent & Waited)[]> {
    return waitFor(this.calls, agents, options, (waits) => Promise.all(waits));
  }

  /** Resolves with the first of them to get there. */
  waitAny(agents: string[], options: WaitOptions = {}): Promise<Agent & Waited> {
    return waitFor(this.calls, agents, options, first);
  }

  /** Says that you have seen the agent's last turn. With `turn`, only if that is still the last. */
  markSeen(agent: string, turn?: number): Promise<Agent> {
    return this.calls.call('markSeen', { agent, turn });
  }

  message(id: string): Promise<Message> {
    return this.calls.call('message', { id });
  }

  /** The newest that match, oldest first. */
  messages(filter: MessageFilter = {}): Promise<Message[]> {
    return this.calls.collect('messages', filter);
  }

  cancel(id: string): Promise<Message> {
    return this.calls.call('cancel', { id });
  }

  /** The request's id may be left out when only one is open. */
  approve(agent: string, id?: string, { always }: ApproveOptions = {}): Promise<Agent & Answered> {
    return this.calls.call('answer', { agent, id, allow: true, always });
  }

  /** It also dismisses a question. */
  deny(agent: string, id?: string, { reason }: DenyOptions = {}): Promise<Agent & Answered> {
    return this.calls.call('answer', { agent, id, allow: false, reason });
  }

  /** Takes one reply for each question of the request. */
  answer(agent: string, replies: Reply[], id?: string): Promise<Agent & Answered> {
    return this.calls.call('answer', { agent, id, allow: true, replies });
  }

  pause(agent: string): Promise<Agent> {
    return this.calls.call('pause', { agent });
  }

  /** Lifts a pause, a limit or a hop hold, and revives. */
  resume(agent: string, { onProgress, ...options }: ResumeOptions = {}): Promise<Agent> {
    return this.calls.follow('resume', { ...options, agent }, { onProgress });
  }

  /** A resume that first puts its dead letters before its queued mail. */
  retry(agent: string, { onProgress, lastTurn }: LaunchWatch & AtTurn = {}): Promise<Agent & Retried> {
    return this.calls.follow('retry', { agent, lastTurn }, { onProgress });
  }

  interrupt(agent: string, { lastTurn }: AtTurn = {}): Promise<Agent> {
    return this.calls.call('interrupt', { agent, lastTurn });
  }

  stop(agent: string): Promise<Agent> {
    return this.calls.call('stop', { agent });
  }

  /** Called in the agent's project, it gives the agent this client's environment afresh. */
  restart(agent: string, { onProgress, fresh }: RestartOptions = {}): Promise<Agent> {
    return this.calls.follow('restart', { agent, fresh }, { onProgress });
  }

  /** Waits for the end of its turn. If it does not start with these settings, it gets the old ones back. */
  set(agent: string, options: ChangeOptions, watch: ChangeWatch = {}): Promise<Agent> {
    return change(this.calls, { ...options, agent, harness: undefined }, watch);
  }

  /** The same with another harness, which is sent a brief of the record. */
  handoff(agent: string, harness: string, options: ChangeOptions = {}, watch: ChangeWatch = {}): Promise<Agent> {
    return change(this.calls, { ...options, agent, harness }, watch);
  }

  remove(agent: string, { force, onProgress }: RemoveOptions = {}): Promise<Agent & Removed> {
    return this.calls.follow('remove', { agent, force }, { onProgress });
  }

  /** Brings back the agents that ran before a reboot. One that fails is in the result, and stops no other. */
  restore({ dryRun, onProgress }: LaunchWatch & { dryRun?: boolean } = {}): Promise<Restored[]> {
    return this.calls.follow('restore', { dryRun }, { onProgress });
  }

  /** Has systemd or launchd start the daemon at login, with `restore` the agents too, and with `web` the web page. */
  async installService(options: ServiceOptions = {}): Promise<Installed> {
    return (await import('./service-control.js')).installService(this.calls, options);
  }

  async uninstallService(): Promise<Uninstalled> {
    return (await import('./service-control.js')).uninstallService(this.calls);
  }

  /** Those that can be launched, and the manifests that have an error. */
  async harnesses(): Promise<HarnessInfo[]> {
    return (await this.calls.collect('harnesses', {})).flat();
  }

  /** Those that can be added. If the registry cannot be read, the result has the tested ones and says why. */
  async availableHarnesses(options: RegistryOptions = {}): Promise<AvailableHarnesses> {
    return (await import('./harnesses.js')).availableHarnesses({ ...options, ...this.#here() });
  }

  /** Writes a manifest, unless the `outcome` says otherwise. It fetches a program only with `download`. */
  async addHarness(id: string, options: AddHarnessOptions = {}): Promise<AddedHarness> {
    return (await import('./harnesses.js')).addHarness(id, { ...options, ...this.#here() });
  }

  /** Takes an id or the path of a manifest. A failed proof is in the result. Only `turn` spends tokens. */
  async checkHarness(harness: string, options: CheckOptions = {}): Promise<HarnessCheck> {
    return (await import('./harnesses.js')).checkHarness(this.calls.caller, harness, options);
  }

  /** As last known. It waits for no link. */
  machines(): Promise<Machine[]> {
    return this.calls.call('machines', { measure: true });
  }

  /** Resolves once the link is up. If it does not come up, nothing is added. */
  addMachine(name: string, { onProgress, ...options }: MachineOptions = {}): Promise<Machine> {
    return linkMachine(this.calls, 'addMachine', { ...options, name }, { onProgress });
  }

  /** Dials now, also after a fault that has stopped the dialling. */
  connectMachine(name: string, { onProgress, ...options }: ConnectOptions = {}): Promise<Machine> {
    return linkMachine(this.calls, 'connectMachine', { ...options, name }, { onProgress });
  }

  /** Its agents work on. With `force`, mail that waits for it becomes dead letters. */
  removeMachine(name: string, { force }: { force?: boolean } = {}): Promise<Machine> {
    return this.calls.call('removeMachine', { name, force });
  }

  /** All that Nexus made, with or without an agent. */
  worktrees(): Promise<Worktree[]> {
    return this.calls.call('worktrees', {});
  }

  /** Removes those with no agent that are safe to remove, and says why each of the others stays. */
  pruneWorktrees({ names = [], force, onProgress }: PruneOptions = {}): Promise<Pruned[]> {
    const given = names.map((name) => (/^(\/|\.\.?(\/|$))/.test(name) ? resolve(name) : name));
    return this.calls.follow('prune', { names: given, force }, { onProgress });
  }

  /** Resolves once the task is on disk. */
  addTask(text: string, options: TaskOptions = {}): Promise<Task> {
    return addTask(this.calls, text, options);
  }

  /** The open ones, oldest first. */
  tasks(filter: TaskFilter = {}): Promise<Task[]> {
    return this.calls.collect('tasks', filter);
  }

  /** What `top` lists. With `follow`, again at each change. */
  board({ follow, signal }: StreamOptions = {}): AsyncGenerator<TaskBoard> {
    return this.calls.stream('board', { follow }, signal);
  }

  /** Where the web page may add a task: where tasks were added before, and this process's directory. */
  checkouts(): Promise<Checkout[]> {
    return this.calls.call('checkouts', {});
  }

  task(id: string): Promise<Task & { text: string }> {
    return this.calls.call('task', { id });
  }

  /** Its branch is kept. */
  cancelTask(id: string): Promise<Task> {
    return this.calls.call('cancelTask', { id });
  }

  /** Goes on with it on the same branch. With a `harness`, under a new author. */
  retryTask(id: string, { harness, budget }: Pick<TaskOptions, 'harness' | 'budget'> = {}): Promise<Task> {
    return this.calls.call('retryTask', { id, harness, budget });
  }

  /** Resolves once none of them can move without a person. With no ids, that is all open tasks. */
  waitTasks(ids: string[] = [], patience: Patience = {}): Promise<Task[]> {
    return waitForTasks(this.calls, ids, patience);
  }

  /** For the author of a task. */
  submitTask(summary: string): Promise<Task> {
    return this.calls.call('reportTask', { ok: true, text: summary });
  }

  /** For an author that cannot go on. */
  blockTask(reason: string): Promise<Task> {
    return this.calls.call('reportTask', { ok: false, text: reason });
  }

  /** Of a task, or of any agent with a worktree. With `stat` it has no `patch`. */
  diff(name: string, { stat }: { stat?: boolean } = {}): Promise<Diff> {
    return this.calls.call('diff', { name, stat });
  }

  /** Lands tasks, or the work of agents. It resolves once each has landed, gone back or is held. */
  land(names: string[], options: LandOptions = {}): Promise<Task[]> {
    return land(this.calls, names, options);
  }

  log(agent: string, options: LogOptions = {}): AsyncGenerator<Row> {
    return readLog(this.calls, agent, options);
  }

  /** Tokens and cost, those of removed agents included. */
  usage<By extends UsageGroup = 'agent'>(filter: UsageFilter<By> = {}): Promise<UsageRow<By>[]> {
    return usage(this.calls, filter) as Promise<UsageRow<By>[]>;
  }

  /** What agents sent to `human`. */
  inbox(options: StreamOptions & { limit?: number } = {}): AsyncGenerator<Message> {
    return readInbox(this.calls, options);
  }

  /** The latest 50 of the last week's inbox that are not marked as read, oldest first. */
  unread(): Promise<Message[]> {
    return this.calls.collect('unread', {});
  }

  async markRead(ids: string[]): Promise<void> {
    await this.calls.call('markRead', { ids });
  }

  /** A link that pairs one browser with the `nexus web` that is running. */
  pairingLink(): Promise<{ url: string }> {
    return this.calls.call('pairingLink', {});
  }

  devices(): Promise<Device[]> {
    return this.calls.call('devices', {});
  }

  revokeDevice(id: string): Promise<Device> {
    return this.calls.call('revokeDevice', { id });
  }

  /** For a client made `as` the web: trades the code of a pairing link for a token. */
  pairDevice(code: string, name: string): Promise<Device & { token: string }> {
    return this.calls.call('pairDevice', { code, name });
  }

  /** For a client made `as` the web. It rejects with `bad_token` unless that is the token of a paired device. */
  checkDevice(token: string): Promise<Device> {
    return this.calls.call('checkDevice', { token });
  }

  events({ after, signal }: EventOptions = {}): AsyncGenerator<NexusEvent> {
    return this.calls.stream('events', (_, last) => ({ after: last?.cursor ?? after }), signal);
  }

  /** Fires an alert by every route that is set. */
  testAlert(): Promise<Alerted> {
    return this.calls.call('testAlert', {});
  }

  /** Takes a registered program's mail. A batch counts as delivered once `handle` has returned. */
  listen(
    handle: (batch: Message[]) => void | Promise<void>,
    options: { once?: boolean; signal?: AbortSignal } = {},
  ): Promise<void> {
    return takeMail(this.calls.caller, handle, options);
  }

  #here(): { home: string; env: Record<string, string> } {
    const { home, env } = this.calls.caller;
    return { home, env: pick(env, () => true) };
  }

  #placed(options: LaunchOptions): LaunchOptions & { cwd: string } {
    if (machineOf(options) === undefined) return { ...options, cwd: resolve(options.cwd ?? '.') };
    return onMachine(options, options.cwd, () => process.cwd(), this.calls.caller.env.HOME);
  }
}
