import type { Status, TranscriptRow } from '../payloads.js';

const BEGINS = /^Usage limit reached.*continu\w+ automatically/i;
const ENDS = /^(Automatic continue|Usage limit (has reset|reset|available))/;
/** The menu opens as the limit's row is made. */
const MENU_MS = 2000;

/**
 * What Claude does at a subscription's limit. It sets itself to go on after the reset, or else opens a menu that
 * offers to. Settings, the account and the time of the reset decide which, so only its own word counts.
 */
export class LimitWait {
  /** It will go on by itself. A typed prompt calls that off, and mail does not. */
  isSet = false;
  /** Mail has gone in since the limit, though Esc did not call it off, as beside a draft. */
  isSuperseded = false;
  #limitAt = NaN;

  see(row: TranscriptRow): void {
    if (row.type === 'assistant' && row.quotaLimits) {
      this.#limitAt = Date.parse(row.timestamp ?? '');
      this.isSuperseded = false;
    }
    if (row.type === 'user' && ['human', 'auto-continuation'].includes(row.origin?.kind ?? '')) this.isSet = false;
    if (row.type !== 'system') return;
    if (BEGINS.test(row.content ?? '')) [this.isSet, this.isSuperseded] = [true, false];
    else if (ENDS.test(row.content ?? '')) this.isSet = false;
  }

  showsMenu(status: Status | undefined): boolean {
    const isDialog = status?.status === 'waiting' && status.waitingFor === 'dialog open';
    return isDialog && Math.abs((status.statusUpdatedAt ?? NaN) - this.#limitAt) < MENU_MS;
  }

  /** A menu that is still open counts as any other dialog from here on. */
  supersede(): void {
    this.isSuperseded = this.isSet;
    this.#limitAt = NaN;
  }
}
