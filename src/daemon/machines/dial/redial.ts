// When a link that is down is dialled again.
import { messageOf } from '../../../protocol/errors.js';
import type { LinkFault } from '../../../protocol/machine.js';
import { LinkError } from '../carrier.js';

const OFTEN_MS = 2500;
const SELDOM_MS = 30_000;
const EAGER_FOR_MS = 10 * 60_000;
const LONGEST_MS = 60_000;
const ON_DEMAND_MS = 1000;
/** The oldest may be a slow login. Of the others, the newest may be the first since a repair. */
const MOST_AT_ONCE = 3;

/** A network may be mended at any moment, and a name often resolves only on a VPN. */
const OF_THE_NETWORK: LinkFault[] = ['no_answer', 'silent', 'closed', 'unknown_destination'];
/** Trying again cannot help, and could lock the account. */
const HALTING: LinkFault[] = ['refused_login', 'unknown_host_key', 'changed_host_key', 'other_machine', 'copied_home'];

export function haltsDialling(fault: LinkFault): boolean {
  return HALTING.includes(fault);
}

interface Outage {
  downForMs: number;
  /** That of the latest attempt to have ended. */
  fault: LinkFault | undefined;
  /** In a row. Those of the network do not count. */
  failures: number;
  isUrgent: boolean;
}

/** From the start of one attempt to that of the next, which does not wait for it to end. */
function pauseMs({ downForMs, fault, failures, isUrgent }: Outage): number {
  if (fault && !OF_THE_NETWORK.includes(fault)) return Math.min(LONGEST_MS, OFTEN_MS * 2 ** failures);
  return isUrgent || downForMs < EAGER_FOR_MS ? OFTEN_MS : SELDOM_MS;
}

/** `drops` is how many links in a row have ended as soon as they were up. */
export function firstPauseMs(drops: number): number {
  return drops === 0 ? 0 : Math.min(LONGEST_MS, 125 * 2 ** drops);
}

export interface Dialling {
  /** Dials and greets. It resolves once the link is up, which ends the dialling. Its signal does not abort after that. */
  attempt(signal: AbortSignal): Promise<void>;
  onFailure(error: LinkError): void;
  /** Whether something waits for the link. */
  isUrgent(): boolean;
  /** How many links in a row have ended as soon as they were up. */
  failures?: number;
}

export function keepDialling(dialling: Dialling): { now(): void; stop(): void } {
  const began = performance.now();
  const running: AbortController[] = [];
  let fault: LinkFault | undefined;
  let failures = 0;
  let lastAt = -Infinity;
  let isStopped = false;
  let isAskedFor = false;
  let timer = setTimeout(start, firstPauseMs(dialling.failures ?? 0));

  function stop(): void {
    isStopped = true;
    clearTimeout(timer);
    for (const attempt of running.splice(0)) attempt.abort();
  }

  /** It looks again every so often, since mail may make the link urgent. */
  function plan(): void {
    clearTimeout(timer);
    if (isStopped) return;
    const now = performance.now();
    const outage = { downForMs: now - began, fault, failures, isUrgent: dialling.isUrgent() };
    const left = lastAt + (isAskedFor ? ON_DEMAND_MS : pauseMs(outage)) - now;
    timer = left <= 0 ? setTimeout(start) : setTimeout(plan, Math.min(left, OFTEN_MS));
  }

  function start(): void {
    if (running.length === MOST_AT_ONCE) running.splice(1, 1)[0]?.abort();
    const attempt = new AbortController();
    running.push(attempt);
    lastAt = performance.now();
    isAskedFor = false;
    plan();
    const ended = (error?: LinkError): void => {
      if (attempt.signal.aborted) return;
      running.splice(running.indexOf(attempt), 1);
      if (!error) return stop();
      fault = error.fault;
      failures = OF_THE_NETWORK.includes(fault) ? 0 : failures + 1;
      if (haltsDialling(fault)) stop();
      plan();
      dialling.onFailure(error);
    };
    dialling.attempt(attempt.signal).then(
      () => ended(),
      (error: unknown) => ended(error instanceof LinkError ? error : new LinkError('closed', messageOf(error))),
    );
  }

  /** An attempt that has only just begun may still be from before a repair, so another follows it soon. */
  function now(): void {
    isAskedFor = true;
    if (!isStopped && performance.now() - lastAt >= ON_DEMAND_MS) start();
    else plan();
  }

  return { stop, now };
}
