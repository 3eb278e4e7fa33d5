import type { Logger } from 'winston';
import { newId } from '../protocol/ids.js';
import type { Machine } from '../protocol/machine.js';
import { HUMAN, labelOf } from '../protocol/names.js';
import { withoutScope } from '../protocol/scopes.js';
import { readDescriptors, setDescriptorAside } from '../store/descriptors.js';
import { Journal } from '../store/journal.js';
import { MachineFiles } from '../store/machines.js';
import { ReadMail } from '../store/read-mail.js';
import { isOpen } from '../store/replay.js';
import { SettingsFile } from '../store/settings.js';
import { TaskFile } from '../store/tasks.js';
import type { ProcessId } from '../system/processes.js';
import { within } from '../system/deferred.js';
import { Actions } from './actions.js';
import { HostStarter } from './agents/host-starter.js';
import { Lifecycle } from './agents/lifecycle.js';
import { followMove, holdIfCopied } from './agents/other-home.js';
import type { Member } from './agents/member.js';
import { Preparation } from './agents/preparation.js';
import { Roster } from './agents/roster.js';
import { Alarms } from './alarms.js';
import { Alerts } from './alerts.js';
import { Catalog } from './catalog.js';
import { Changes } from './changes/changes.js';
import { Devices } from './devices.js';
import { EventLog } from './event-log.js';
import { Events } from './events.js';
import { Faults } from './faults.js';
import { Caps } from './launch/caps.js';
import { Acknowledgements } from './machines/acknowledgements.js';
import { Arrivals } from './machines/arrivals.js';
import { Dialler } from './machines/dialler.js';
import { Links } from './machines/links.js';
import { Machines } from './machines/machines.js';
import { Outbox } from './machines/outbox.js';
import { Tidings } from './machines/tidings.js';
import { viewOfMachine } from './machines/view.js';
import { reportBounces } from './mail/bounces.js';
import { Courier } from './mail/courier.js';
import { Intake } from './mail/intake.js';
import { Receipts } from './mail/receipts.js';
import { keepSchedule } from './mail/schedule.js';
import { Waits } from './mail/waits.js';
import { Outcomes } from './outcomes.js';
import { Guard } from './restarts/guard.js';
import { Restorer } from './restarts/restore.js';
import { applyRetention } from './retention.js';
import { Tallies } from './tallies.js';
import { Tasks } from './tasks/tasks.js';
import { Brakes } from './unattended/brakes.js';
import { Budgets } from './unattended/budgets.js';
import { LimitWaits } from './unattended/limit-waits.js';
import { Sleep } from './unattended/sleep.js';
import { Views } from './views.js';
import { Worktrees } from './worktrees/worktrees.js';

const HOSTS_ANSWER_MS = 2000;
const CHECKS_END_MS = 6000;

/** The daemon's parts, wired together over one home's data. Each is given this, and names the parts that it uses. */
export class Daemon {
  readonly events = new Events();
  readonly guard: Guard = new Guard(this);
  readonly restorer: Restorer = new Restorer(this);
  readonly changes: Changes = new Changes(this);
  readonly faults: Faults;
  readonly alarms = new Alarms((error) => this.faults.report('Something that was due has failed', error));
  readonly outcomes: Outcomes;
  readonly tallies: Tallies;
  readonly settings: SettingsFile;
  readonly catalog: Catalog;
  readonly journal: Journal;
  readonly readMail: ReadMail;
  readonly devices: Devices;
  /** The process that was last told that it may serve the web page. */
  webClaim?: ProcessId;
  readonly receipts: Receipts;
  readonly courier: Courier;
  readonly intake: Intake;
  readonly waits: Waits;
  readonly roster: Roster;
  readonly worktrees: Worktrees;
  readonly starter: HostStarter;
  readonly preparation: Preparation;
  readonly lifecycle: Lifecycle;
  readonly caps: Caps;
  readonly actions: Actions;
  readonly tasks: Tasks;
  readonly budgets: Budgets;
  readonly limitWaits: LimitWaits;
  readonly views: Views;
  readonly eventLog: EventLog;
  readonly alerts: Alerts;
  readonly outbox: Outbox;
  readonly machines: Machines;
  readonly arrivals: Arrivals;
  readonly acknowledgements: Acknowledgements;
  readonly tidings: Tidings;
  readonly links: Links = new Links(this);
  readonly dialler: Dialler = new Dialler(this);
  /** By this, a daemon that has dialled itself knows. */
  readonly runId = newId('r');
  /** Resolves once the hosts that were running have been heard from, so that the first answers are not stale. */
  adopted?: Promise<unknown>;
  #leaving = false;

  /** Throws, having changed nothing, if the data is of a newer format. `exit` is called once it has let go. */
  constructor(
    readonly home: string,
    readonly log: Logger,
    private readonly exit: () => Promise<void>,
    readonly isAtHome: () => boolean,
  ) {
    const { files, damaged } = readDescriptors(home);
    const taskFile = new TaskFile(home);
    const machineFiles = new MachineFiles(home);
    const knownMachines = machineFiles.readAll();
    this.readMail = new ReadMail(home);
    this.devices = new Devices(home, this.events);
    this.faults = new Faults(log, this.events);
    this.journal = new Journal(home, (error) => this.faults.report('The journal was not written', error));
    for (const sessionId of damaged) {
      log.error(`The descriptor of ${sessionId} is damaged, and is set aside.`);
      setDescriptorAside(home, sessionId);
    }
    this.settings = new SettingsFile(home, () => this.reconsider());
    this.catalog = new Catalog(home, this.events);
    this.receipts = new Receipts(this);
    this.courier = new Courier(this);
    this.intake = new Intake(this);
    this.waits = new Waits(home, this.journal, this.events, (to) => this.outbox.reopen(to)?.relay);
    this.roster = new Roster(files, {
      home,
      courier: this.courier,
      events: this.events,
      wake: (member) => this.lifecycle.wake(member),
      elsewhere: (name) =>
        this.machines
          .agents()
          .filter((agent) => agent.name === name || withoutScope(agent.name ?? '') === name)
          .map(labelOf)[0],
      count: (member) => this.budgets.count(member),
    });
    this.outbox = new Outbox(this);
    this.machines = new Machines(this, machineFiles, knownMachines);
    this.outcomes = new Outcomes(this);
    this.tallies = new Tallies(this);
    this.worktrees = new Worktrees(this, () => this.roster.descriptors());
    this.starter = new HostStarter(this);
    this.preparation = new Preparation(this);
    this.lifecycle = new Lifecycle(this);
    this.caps = new Caps(this);
    this.actions = new Actions(this);
    this.views = new Views(this);
    this.tasks = new Tasks(this, taskFile);
    this.budgets = new Budgets(this);
    // These act on a change before any reader or alert hears of it.
    this.limitWaits = new LimitWaits(this);
    new Brakes(this);
    new Sleep(this);
    this.eventLog = new EventLog(this);
    this.alerts = new Alerts(this);
    this.arrivals = new Arrivals(this);
    this.acknowledgements = new Acknowledgements(this);
    this.tidings = new Tidings(this);
    reportBounces(this);
  }

  get leaving(): boolean {
    return this.#leaving;
  }

  /** Carries on where the last daemon left off. */
  takeOver(): void {
    const { journal, roster, receipts, courier, lifecycle, events } = this;
    applyRetention(this);
    for (const member of roster.all()) this.budgets.count(member);
    this.outbox.takeOver();
    for (const message of journal.recent()) {
      const { id, label } = message.letter.to;
      if (isOpen(message) && id !== HUMAN && !courier.find(id))
        courier.close(id, `${label} was removed, or its descriptor is damaged.`);
    }
    for (const member of roster.all()) {
      this.#settleIn(member);
      if (member.data.runtime || member.data.launch) lifecycle.adopt(member);
      else {
        receipts.orphan(member.id, 'The daemon ended meanwhile.');
        member.changed();
      }
      this.changes.takeOver(member);
    }
    keepSchedule(this);
    this.tasks.takeOver();
    const running = roster.all().filter(({ data }) => data.runtime);
    const greeted = running.map((member) => events.until(member, () => member.heardFrom || member.removed));
    this.adopted = within(HOSTS_ANSWER_MS, Promise.all(greeted));
    void this.adopted.then(() => this.dialler.takeOver());
  }

  viewOfMachine(id: string): Machine | undefined {
    const machine = this.machines.get(id);
    return machine && viewOfMachine(this, machine);
  }

  /** For a change that may bear on any agent or queued task, as of a setting, a budget or the day. */
  reconsider(): void {
    for (const member of this.roster.all()) member.changed();
    this.tasks.reconsider();
  }

  /** A home that has been deleted, moved or replaced needs another daemon, or none. */
  checkHome(): void {
    if (!this.isAtHome()) this.shutDown('its home has gone');
  }

  /** Agents keep running, and the next daemon takes them over. */
  shutDown(why: string): void {
    if (this.#leaving) return;
    this.#leaving = true;
    this.log.info(`Stopping: ${why}`);
    this.guard.dismiss();
    this.courier.stop();
    this.alarms.stop();
    this.budgets.save();
    this.dialler.stopAll();
    void Promise.allSettled([
      this.lifecycle.interruptLaunches(),
      this.alerts.close(),
      this.links.closeAll().then(() => this.machines.flush()),
      within(CHECKS_END_MS, this.tasks.stop()),
    ]).then(this.exit);
  }

  /** The home may have been copied or moved since the last daemon. */
  #settleIn(member: Member): void {
    try {
      followMove(this.home, member);
      holdIfCopied(this.home, member);
    } catch (error) {
      this.faults.report(`The descriptor of ${member.label} was not brought up to date`, error, member.label);
    }
  }
}
