import type { BusyAbilities, Harness, HarnessMode } from '../src/harnesses/harness.js';
import { BUILT_IN } from '../src/harnesses/registry.js';
import { generationsOf } from '../src/harnesses/versions.js';
import { FEATURES, type Feature } from '../src/protocol/features.js';
import { LIMITS } from '../src/protocol/limits.js';
import { grouped } from '../src/text/words.js';

const HEADINGS = [
  'Harness',
  'Mode',
  'Oldest',
  'Tested with',
  '`interrupt` mail',
  '`steer` mail',
  'Largest prompt',
  'What it lacks',
];

const INTERRUPTS: Record<BusyAbilities['interrupt'], string> = {
  cancel: 'cuts the turn',
  preempt: 'cuts the turn',
  steer: 'joins the turn',
};

/** What each built-in harness declares, as a Markdown table. */
export function capabilityTable(): string {
  const rows = BUILT_IN.flatMap(generationsOf).flatMap((harness) =>
    (['headed', 'headless'] as const).flatMap((name) => (harness[name] ? [row(harness, name, harness[name])] : [])),
  );
  return [HEADINGS, HEADINGS.map(() => '---'), ...rows]
    .map((cells) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`)
    .join('\n');
}

function row({ id, oldestVersion = '', testedVersion = '', next }: Harness, name: string, mode: HarnessMode): string[] {
  const { adapter, busy, largestPrompt, lacks = {} } = mode;
  const page = next?.testedVersion === testedVersion ? `${id}-${parseInt(testedVersion)}` : id;
  const gaps = Object.entries(lacks).map(([feature, instead]) => `**${FEATURES[feature as Feature]}:** ${instead}`);
  return [
    `[\`${id}\`](harnesses/${page}.md)`,
    name,
    oldestVersion,
    adapter ? `${testedVersion}, adapter ${adapter.version}` : testedVersion,
    INTERRUPTS[busy.interrupt],
    busy.steer ? 'joins the turn' : 'waits',
    largestPrompt < LIMITS.batchBytes ? grouped(largestPrompt) : 'any batch',
    gaps.join('<br>') || 'nothing',
  ];
}
