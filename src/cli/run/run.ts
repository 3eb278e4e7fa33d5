import { constants } from 'node:os';
import type { LaunchOptions } from '../../client/options.js';
import type { CommandContext } from '../context.js';
import { printAnswer } from '../dm.js';
import { askAtTerminal } from './ask.js';
import { Progress } from './progress.js';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** The first signal ends the run and cleans up. A second ends only this command. */
export async function run(
  context: CommandContext,
  options: LaunchOptions,
  body: string,
  timeoutMs: number | undefined,
): Promise<void> {
  const { nexus, out } = context;
  // On one screen, an answer that had streamed would stand there twice.
  const progress = new Progress(process.stderr, process.stdout.isTTY && process.stderr.isTTY && !out.json);
  const note = (text: string): void => {
    progress.pause();
    out.note(text);
  };
  const stop = new AbortController();
  const exitCode = (signal: NodeJS.Signals): number => 128 + constants.signals[signal];
  const onSignal = (signal: NodeJS.Signals): void => {
    if (stop.signal.reason === signal && signal === 'SIGINT') process.exit(exitCode(signal));
    if (!stop.signal.aborted) note('Cleaning up.');
    stop.abort(signal);
  };
  for (const signal of SIGNALS) process.on(signal, onSignal);
  process.stderr.on('error', () => stop.abort('SIGPIPE'));

  try {
    const result = await nexus.run(options, body, {
      timeoutMs,
      signal: stop.signal,
      onProgress: note,
      onRow: (row, agent) => progress.add(row, agent),
      onNeed: (agent, settled) => {
        progress.pause();
        return askAtTerminal(context, agent, settled);
      },
    });
    progress.pause();
    printAnswer(out, result, { strict: true });
  } catch (error) {
    progress.pause();
    if (!stop.signal.aborted || error !== stop.signal.reason) throw error;
    process.exitCode = exitCode(error as NodeJS.Signals);
  }
}
