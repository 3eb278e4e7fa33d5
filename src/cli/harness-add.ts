import type { AddHarnessOptions } from '../client/options.js';
import { describeAdded } from '../ui/added-harness.js';
import type { CommandContext } from './context.js';
import { untilSignal } from './signals.js';

/** A signal ends a download only once what it had fetched is gone again. */
export async function addHarness(
  { nexus, out }: CommandContext,
  id: string,
  options: AddHarnessOptions,
): Promise<void> {
  const onProgress = (text: string): void => out.note(text);
  const add = async (signal?: AbortSignal): Promise<void> => {
    const added = await nexus.addHarness(id, { ...options, signal, onProgress }).catch((error: unknown) => {
      if (signal?.aborted) out.note('Stopped. Nothing was added.');
      throw signal?.aborted ? signal.reason : error;
    });
    out.print(added, () => describeAdded(added, options, nexus.calls.caller.home, out.paint));
    if (added.outcome === 'needs_program') process.exitCode = 1;
  };
  await (options.download ? untilSignal(onProgress, add) : add());
}
