import { Events } from '../../src/daemon/events.js';
import { Courier } from '../../src/daemon/mail/courier.js';
import { Intake } from '../../src/daemon/mail/intake.js';
import { Receipts } from '../../src/daemon/mail/receipts.js';
import { settings } from '../../src/protocol/settings.js';
import { Journal } from '../../src/store/journal.js';

const DEFAULTS = settings.parse({});

/** The daemon's real mail parts over a home, with no agents and no sockets. */
export function postOffice(home: string, hopLimit = DEFAULTS.hop_limit) {
  const reported: string[] = [];
  const faults = { report: (what: string, error: unknown) => void reported.push(`${what}: ${String(error)}`) };
  const journal = new Journal(home, (error) => faults.report('journal', error));
  const base = { events: new Events(), faults, journal, settings: { current: { ...DEFAULTS, hop_limit: hopLimit } } };
  const receipts = new Receipts(base);
  const courier = new Courier({ ...base, receipts });
  return { ...base, reported, receipts, courier, intake: new Intake({ ...base, receipts, courier }) };
}
