import { basename, dirname } from 'node:path';
import { globSync } from 'glob';
import type { BusyAbilities, Harness, HarnessMode } from '../src/harnesses/harness.js';
import { harnessFromManifest } from '../src/harnesses/manifests/harness.js';
import { BUILT_IN } from '../src/harnesses/registry.js';
import { generationsOf } from '../src/harnesses/versions.js';
import type { AgentMode } from '../src/protocol/agent.js';
import { FEATURES, type Feature } from '../src/protocol/features.js';
import { LIMITS } from '../src/protocol/limits.js';
import { readManifest } from '../src/store/manifests.js';
import { grouped } from '../src/text/words.js';
import { claimOf, readResults } from '../test/vendors/conformance/results.js';

const HEADINGS = [
  'Harness',
  'Mode',
  'Oldest',
  'Tested with',
  'Cases passed',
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

const MODES = ['headed', 'headless'] as const;

/** A row for each mode of each harness that ships. It throws for one whose declaration no whole run has proved. */
export function capabilityTable(): string {
  const manifests = globSync('src/harnesses/*/manifest.toml').sort();
  const shipped = manifests.map((file) => harnessFromManifest(basename(dirname(file)), readManifest(file, [])));
  const runs = [...BUILT_IN, ...shipped]
    .flatMap(generationsOf)
    .flatMap((harness) => MODES.flatMap((name) => (harness[name] ? { harness, name, mode: harness[name] } : [])));
  const vendorsThatRun = (wanted: AgentMode): number =>
    new Set(runs.filter(({ name }) => name === wanted).map(({ harness }) => harness.id)).size;
  const table = [
    HEADINGS,
    HEADINGS.map(() => '---'),
    ...runs.map(({ harness, name, mode }) => row(harness, name, mode)),
  ]
    .map((cells) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`)
    .join('\n');
  return `${vendorsThatRun('headed')} vendors pass headed, and ${vendorsThatRun('headless')} headless.\n\n${table}`;
}

function casesPassed(harness: Harness, mode: AgentMode): number {
  const { run, lacks } = claimOf(harness, mode);
  const result = readResults()[run];
  if (result?.lacks === lacks) return result.passed;
  throw new Error(
    `No whole run has proved what ${run} declares. Run: npm run test:vendors -- --all 'conformance/${pageOf(harness)}-${mode}'`,
  );
}

function pageOf({ id, testedVersion = '', next }: Harness): string {
  return next?.testedVersion === testedVersion ? `${id}-${parseInt(testedVersion)}` : id;
}

function row(harness: Harness, name: AgentMode, mode: HarnessMode): string[] {
  const { id, oldestVersion = '', testedVersion = '' } = harness;
  const { adapter, busy, largestPrompt, lacks = {} } = mode;
  const gaps = Object.entries(lacks).map(([feature, instead]) => `**${FEATURES[feature as Feature]}:** ${instead}`);
  return [
    `[\`${id}\`](harnesses/${pageOf(harness)}.md)`,
    name,
    oldestVersion,
    adapter ? `${testedVersion}, adapter ${adapter.version}` : testedVersion,
    String(casesPassed(harness, name)),
    INTERRUPTS[busy.interrupt],
    busy.steer ? 'joins the turn' : 'waits',
    largestPrompt < LIMITS.batchBytes ? grouped(largestPrompt) : 'any batch',
    gaps.join('<br>') || 'nothing',
  ];
}
