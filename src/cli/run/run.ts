import type { LaunchOptions } from '../../client/options.js';
import type { CommandContext } from '../context.js';
import { printAnswer } from '../dm.js';
import { untilSignal } from '../signals.js';
import { askAtTerminal } from './ask.js';
import { Progress } from './progress.js';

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
  await untilSignal(note, async (signal) => {
    const result = await nexus
      .run(options, body, {
        timeoutMs,
        signal,
        onProgress: note,
        onRow: (row, agent) => progress.add(row, agent),
        onNeed: (agent, settled) => {
          progress.pause();
          return askAtTerminal(context, agent, settled);
        },
      })
      .finally(() => progress.pause());
    printAnswer(out, result, { strict: true });
  });
}
