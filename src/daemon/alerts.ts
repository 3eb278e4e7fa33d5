import { setTimeout as sleep } from 'node:timers/promises';
import type { Display } from '../backends/backend.js';
import { BACKENDS } from '../backends/registry.js';
import { messageOf } from '../protocol/errors.js';
import type { Alert, Alerted } from '../protocol/events.js';
import { fragmentOf, routeOfAlert } from '../protocol/web-routes.js';
import type { Environment } from '../system/programs.js';
import { oneLine } from '../text/strings.js';
import type { Member } from './agents/member.js';
import { runAlertCommand } from './alert-command.js';
import { alertOfNeed, needOf } from './alert-of-need.js';
import type { Daemon } from './daemon.js';
import { AT_WORK_MS } from './outcomes.js';

const ALERT_LENGTH = 300;
/** These say what the agent's own terminal shows. */
const ON_ITS_SCREEN: Alert['kind'][] = ['waiting', 'limited', 'failed'];

type Parts = Pick<Daemon, 'home' | 'log' | 'settings' | 'roster' | 'views' | 'outcomes' | 'events' | 'tasks'>;

/** Keeps the user informed: the backends' displays, alerts on them, and the user's own alert command. */
export class Alerts {
  /** Why the alert command failed, if it did when it last ran. */
  commandFailure: string | null = null;
  readonly #displays: { backend: string; display: Display }[];
  /** What each agent was last seen to need. */
  readonly #needs = new WeakMap<Member, { key: string }>();
  /** That of the person's latest command, for their alert command. */
  #viewerEnv: Environment = {};
  readonly #openedAt = new Date().toISOString();

  constructor(private readonly parts: Parts) {
    const { home, events, log } = parts;
    this.#displays = Object.entries(BACKENDS).flatMap(([backend, implementation]) => {
      const display = implementation.openDisplay?.(home, (error) => log.warn(`${backend}: ${messageOf(error)}`));
      return display ? { backend, display } : [];
    });
    events.on('agent', (id) => this.#review(parts.roster.get(id)));
    events.on('removed', () => this.#refresh());
    events.on('tasksReviewed', () => this.#refresh());
    events.on('alert', (alert) => void this.#raise(alert));
    this.#refresh();
  }

  noticeViewer(env: Environment): void {
    this.#viewerEnv = env;
    for (const { display } of this.#displays) display.noticeViewer(env);
  }

  /** Goes by every route that is set, whatever its kind. */
  async fire(alert: Alert): Promise<Alerted> {
    const { command, message, bell } = this.parts.settings.current.alerts;
    const text = oneLine(alert.text.slice(0, ALERT_LENGTH));
    const [failure, ...told] = await Promise.all([
      command ? runAlertCommand(command, { ...this.#linked(alert), text }, this.#viewerEnv) : null,
      ...this.#displays.map(({ display }) => display.alert(text, { message, bell })),
    ]);
    this.commandFailure = failure;
    if (failure) this.parts.log.warn(`The alert command failed: ${failure}`);
    return { terminals: told.reduce((sum, each) => sum + each, 0), command: command ? { failure } : null };
  }

  async close(): Promise<void> {
    await Promise.allSettled(this.#displays.map(({ display }) => display.close()));
  }

  #linked(alert: Alert): Alert {
    const { url } = this.parts.settings.current.web;
    return url ? { ...alert, url: `${url}/${fragmentOf(routeOfAlert(alert))}` } : alert;
  }

  #refresh(): void {
    const { roster, views, tasks } = this.parts;
    for (const { backend, display } of this.#displays) {
      display.update(() => ({
        agents: views.agents(),
        tasks: tasks.counts(),
        places: roster.all().flatMap(({ data }) => (data.backend === backend ? [data.place] : [])),
      }));
    }
  }

  #review(member: Member | undefined): void {
    this.#refresh();
    if (!member) return;
    const mayNeed = member.state === 'waiting' || member.state === 'limited';
    const agent = mayNeed ? this.parts.views.agent(member) : undefined;
    const key = agent && needOf(agent);
    if (!agent || !key) return void this.#needs.delete(member);
    if (key === this.#needs.get(member)?.key) return;
    // What began before this daemon did has been announced by the last one.
    const isNew = agent.since >= this.#openedAt || member.link.line?.silent || this.#needs.has(member);
    this.#needs.set(member, { key });
    if (isNew) this.parts.events.emit('alert', alertOfNeed(agent));
  }

  async #raise(alert: Alert): Promise<void> {
    const { settings, events, roster } = this.parts;
    const isWanted = settings.current.alerts.kinds.includes(alert.kind);
    if (isWanted) events.emit('alerted', this.#linked(alert));
    const member = ON_ITS_SCREEN.includes(alert.kind) && (roster.named(alert.agent) ?? roster.get(alert.agent));
    if (member && !(await this.#isStillNews(member, alert))) return;
    events.emit('alertDue', alert);
    if (isWanted) await this.fire(alert);
  }

  /** Whoever works in its terminal needs no alert. If they leave it waiting, they get one after all. */
  async #isStillNews(member: Member, { kind }: Alert): Promise<boolean> {
    const need = this.#needs.get(member);
    while (await this.parts.outcomes.isAttended(member)) {
      if (kind === 'failed') return false;
      await sleep(AT_WORK_MS, undefined, { ref: false });
      if (member.removed || this.#needs.get(member) !== need) return false;
    }
    return true;
  }
}
