import type { Logger } from 'winston';
import type { Display } from '../backends/backend.js';
import { BACKENDS } from '../backends/registry.js';
import { messageOf } from '../protocol/errors.js';
import type { Alert } from '../protocol/events.js';
import type { SettingsFile } from '../store/settings.js';
import type { Environment } from '../system/programs.js';
import { oneLine } from '../text/strings.js';
import type { Member } from './agents/member.js';
import type { Roster } from './agents/roster.js';
import type { Events } from './events.js';
import type { Views } from './views.js';

const ALERT_LENGTH = 300;
const COMMAND_MS = 30_000;

interface Parts {
  home: string;
  log: Logger;
  settings: SettingsFile;
  roster: Roster;
  views: Views;
  events: Events;
}

/** Keeps the user informed: the backends' displays, alerts on them, and the user's own alert command. */
export class Alerts {
  readonly #displays: { backend: string; display: Display }[];
  /** What each agent was last seen to need. */
  readonly #needs = new WeakMap<Member, string>();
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
    events.on('alert', (alert) => this.#raise(alert));
    this.#refresh();
  }

  noticeViewer(env: Environment): void {
    this.#viewerEnv = env;
    for (const { display } of this.#displays) display.noticeViewer(env);
  }

  async close(): Promise<void> {
    await Promise.allSettled(this.#displays.map(({ display }) => display.close()));
  }

  #refresh(): void {
    const { roster, views } = this.parts;
    for (const { backend, display } of this.#displays) {
      display.update(() => ({
        agents: views.agents(),
        places: roster.all().flatMap(({ data }) => (data.backend === backend ? [data.place] : [])),
      }));
    }
  }

  #review(member: Member | undefined): void {
    this.#refresh();
    if (!member) return;
    const { state, label } = member;
    if (state !== 'waiting' && state !== 'limited') return void this.#needs.delete(member);
    const { approvals, detail, since } = this.parts.views.agent(member);
    const need = `${state} ${approvals[0]?.id}`;
    // What began before this daemon did has been announced by the last one.
    const isNew =
      need !== this.#needs.get(member) &&
      (since >= this.#openedAt || member.link.line?.silent || this.#needs.has(member));
    this.#needs.set(member, need);
    const text = state === 'waiting' ? `${label} needs you: ${detail}` : `${label} hit a ${detail}`;
    if (isNew) this.parts.events.emit('alert', { kind: state, agent: label, text });
  }

  #raise(alert: Alert): void {
    const { command, ...how } = this.parts.settings.current.alerts;
    const text = oneLine(alert.text.slice(0, ALERT_LENGTH));
    for (const { display } of this.#displays) display.alert(text, how);
    if (command)
      void this.#run(command, { NEXUS_ALERT: text, NEXUS_ALERT_KIND: alert.kind, NEXUS_ALERT_AGENT: alert.agent });
  }

  async #run(command: string, alert: Environment): Promise<void> {
    const { execa } = await import('execa');
    const env = { ...this.#viewerEnv, ...alert };
    const { failed, shortMessage } = await execa(command, {
      shell: true,
      env,
      stdio: 'ignore',
      timeout: COMMAND_MS,
      reject: false,
    });
    if (failed) this.parts.log.warn(`The alert command failed: ${shortMessage}`);
  }
}
