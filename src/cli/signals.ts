import { constants } from 'node:os';

export const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

export function exitCodeAt(signal: NodeJS.Signals): number {
  return 128 + constants.signals[signal];
}

/** The first signal aborts the work, so that it cleans up. A second Ctrl-C ends the command at once. */
export async function untilSignal(
  note: (text: string) => void,
  work: (signal: AbortSignal) => Promise<void>,
): Promise<void> {
  const stop = new AbortController();
  const onSignal = (signal: NodeJS.Signals): void => {
    if (stop.signal.reason === signal && signal === 'SIGINT') process.exit(exitCodeAt(signal));
    if (!stop.signal.aborted) note('Cleaning up.');
    stop.abort(signal);
  };
  for (const signal of SIGNALS) process.on(signal, onSignal);
  process.stderr.on('error', () => stop.abort('SIGPIPE'));
  try {
    await work(stop.signal);
  } catch (error) {
    if (!stop.signal.aborted || error !== stop.signal.reason) throw error;
    process.exitCode = exitCodeAt(error as NodeJS.Signals);
  }
}
