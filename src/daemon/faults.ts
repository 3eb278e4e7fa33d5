import type { Logger } from 'winston';
import type { Results } from '../protocol/daemon-api.js';
import { messageOf, traceOf } from '../protocol/errors.js';
import { NEXUS } from '../protocol/names.js';
import { excerpt } from '../text/words.js';
import type { Events } from './events.js';

const KEPT = 10;
const TEXT_LENGTH = 500;

/** Where a failure goes when no caller is waiting to hear of it: to the log, to an alert and to `doctor`. */
export class Faults {
  latest: Results['faults'] = [];

  constructor(
    private readonly log: Logger,
    private readonly events: Events,
  ) {}

  /** One that keeps coming back is logged each time, and raises one alert. */
  report(what: string, error: unknown, agent = NEXUS): void {
    this.log.error(`${what}: ${traceOf(error)}`);
    const text = excerpt(`${what}: ${messageOf(error)}`, TEXT_LENGTH);
    const others = this.latest.filter((fault) => fault.text !== text);
    const isNew = others.length === this.latest.length;
    this.latest = [...others, { at: new Date().toISOString(), text }].slice(-KEPT);
    if (isNew) this.events.emit('alert', { kind: 'fault', agent, text });
  }
}
