// From a `dm` until the prompt, here and over there.
import { bareNode, interleave, median, printMarkdown, round } from '../measure.js';
import { untilPrompt } from '../side-by-side.js';
import { BY_SSH, ROUND_TRIP_MS, withFleet } from './fleet.js';

const ROUNDS = 20;

export function latency() {
  return withFleet(async ({ laptop, link }) => {
    const box = await link('box', { wired: true });
    await Promise.all([laptop.launch('ada'), box.tool.launch('bea'), box.startMaster()]);
    const dm = await laptop.sender('cy');
    const [byMaster, byNewSsh] = box.bySsh;
    const samples = await interleave(ROUNDS, {
      ...bareNode(laptop.world),
      command: () => untilPrompt(laptop, (mark) => laptop.time(['dm', 'ada', '-m', mark])),
      farCommand: () => untilPrompt(box.tool, (mark) => laptop.time(['dm', 'bea@box', '-m', mark])),
      byMaster: () => untilPrompt(box.tool, (mark) => byMaster!(['dm', 'bea', '-m', mark])),
      byNewSsh: () => untilPrompt(box.tool, (mark) => byNewSsh!(['dm', 'bea', '-m', mark])),
      tool: () => untilPrompt(laptop, (mark) => dm('ada', mark)),
      farTool: () => untilPrompt(box.tool, (mark) => dm('bea@box', mark)),
    });
    const ms = (name: string) => round(median(samples[name]!));
    const row = (label: string, here: string, there: string) => {
      const added = round(ms(there) - ms(here));
      return [label, ms(here), ms(there), added];
    };
    printMarkdown(
      `Until the prompt, with ${ROUND_TRIP_MS} ms of round trip. Medians of ${ROUNDS} in ms; node -e 0 took ${ms('node -e 0')}.`,
      ['Sent by', 'To a local agent', 'To a far agent', 'Added'],
      [
        row('`nexus dm`', 'command', 'farCommand'),
        row("An agent's MCP `dm`", 'tool', 'farTool'),
        row(BY_SSH[0]!, 'command', 'byMaster'),
        row(BY_SSH[1]!, 'command', 'byNewSsh'),
      ],
    );
  });
}
