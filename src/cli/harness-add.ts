import type { AddHarnessOptions } from '../client/options.js';
import { describeAdded } from '../ui/added-harness.js';
import type { CommandContext } from './context.js';
import { exitCodeAt, SIGNALS } from './signals.js';

/** A signal ends a download only once what it had fetched is gone again. */
export async function addHarness(
  { nexus, out }: CommandContext,
  id: string,
  options: AddHarnessOptions,
): Promise<void> {
  const stop = new AbortController();
  const onSignal = (signal: NodeJS.Signals): void => stop.abort(signal);
  if (options.download) for (const signal of SIGNALS) process.once(signal, onSignal);
  try {
    const added = await nexus.addHarness(id, { ...options, signal: stop.signal, onProgress: (text) => out.note(text) });
    out.print(added, () => describeAdded(added, options, nexus.calls.caller.home, out.paint));
    if (added.outcome === 'needs_program') process.exitCode = 1;
  } catch (error) {
    if (!stop.signal.aborted) throw error;
    out.note('Stopped. Nothing was added.');
    process.exitCode = exitCodeAt(stop.signal.reason as NodeJS.Signals);
  } finally {
    for (const signal of SIGNALS) process.off(signal, onSignal);
  }
}
