import pLimit from 'p-limit';
import type { Logger } from 'winston';
import { messageOf } from '../protocol/errors.js';
import { readDescriptors, setDescriptorAside } from '../store/descriptors.js';
import { Journal } from '../store/journal.js';
import { isOpen } from '../store/replay.js';
import { SettingsFile } from '../store/settings.js';
import { within } from '../system/deferred.js';
import { HostStarter } from './agents/host-starter.js';
import { Lifecycle } from './agents/lifecycle.js';
import { Roster } from './agents/roster.js';
import { Alerts } from './alerts.js';
import { Catalog } from './catalog.js';
import { Events } from './events.js';
import { Courier } from './mail/courier.js';
import { Post } from './mail/intake.js';
import { Receipts } from './mail/receipts.js';
import { Waits } from './mail/waits.js';
import { applyRetention } from './retention.js';
import { Views } from './views.js';

const HOSTS_ANSWER_MS = 2000;

/** The daemon's parts, wired together over one home's data. */
export class Daemon {
  readonly events = new Events();
  /** Two gits that add or remove worktrees at once trip over each other's half-made files. */
  readonly gitSteps = pLimit(1);
  readonly settings: SettingsFile;
  readonly catalog: Catalog;
  readonly journal: Journal;
  readonly roster: Roster;
  readonly views: Views;
  readonly receipts: Receipts;
  readonly starter: HostStarter;
  readonly lifecycle: Lifecycle;
  readonly post: Post;
  readonly waits: Waits;
  readonly alerts: Alerts;
  /** Resolves once the hosts that were running have been heard from, so that the first answers are not stale. */
  adopted?: Promise<unknown>;

  /** Throws, having changed nothing, if the data is of a newer format. */
  constructor(
    readonly home: string,
    readonly log: Logger,
    readonly shutDown: (why: string) => void,
  ) {
    const { files, damaged } = readDescriptors(home);
    this.journal = new Journal(home, (error) => log.error(`The journal was not written: ${messageOf(error)}`));
    for (const sessionId of damaged) {
      log.error(`The descriptor of ${sessionId} is damaged, and is set aside.`);
      setDescriptorAside(home, sessionId);
    }
    this.settings = new SettingsFile(home);
    this.catalog = new Catalog(home, this.events);
    this.roster = new Roster(files);
    this.views = new Views(this.roster, this.journal);
    this.receipts = new Receipts(this.journal, this.events);
    this.starter = new HostStarter(home, this.catalog);
    this.lifecycle = new Lifecycle(this);
    this.post = new Post(this);
    this.waits = new Waits(home, this.journal, this.events);
    this.alerts = new Alerts(this);
    new Courier(this);
  }

  /** Carries on where the last daemon left off. */
  takeOver(): void {
    const { journal, roster, receipts, lifecycle, events } = this;
    applyRetention(this);
    for (const message of journal.recent()) {
      const { id, label } = message.letter.to;
      if (!isOpen(message) || roster.get(id)) continue;
      receipts.failAll(id, { code: 'agent_removed', message: `${label} was removed, or its descriptor is damaged.` });
    }
    const running = roster.all().filter(({ data }) => data.runtime);
    for (const member of roster.all()) {
      if (member.data.runtime) lifecycle.adopt(member);
      else {
        receipts.orphan(member, 'The daemon ended meanwhile.');
        events.emit('stir', member);
      }
    }
    const heard = running.map((member) => events.until(member, () => member.heardFrom));
    this.adopted = within(HOSTS_ANSWER_MS, Promise.all(heard));
  }
}
