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
];

const INTERRUPTS: Record<BusyAbilities['interrupt'], string> = {
  cancel: 'ends the turn',
  preempt: 'ends the turn',
  steer: 'joins the turn',
};

const ORDER = Object.values(FEATURES);
const MODES = ['headed', 'headless'] as const;

/** Each mode of each harness that ships. */
function runs(): { harness: Harness; name: AgentMode; mode: HarnessMode }[] {
  const manifests = globSync('src/harnesses/*/manifest.toml').sort();
  const shipped = manifests.map((file) => harnessFromManifest(basename(dirname(file)), readManifest(file, [])));
  return [...BUILT_IN, ...shipped]
    .flatMap(generationsOf)
    .flatMap((harness) => MODES.flatMap((name) => (harness[name] ? { harness, name, mode: harness[name] } : [])));
}

function table(headings: string[], rows: string[][]): string {
  return [headings, headings.map(() => '---'), ...rows]
    .map((cells) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`)
    .join('\n');
}

/** A row for each mode of each harness. It throws for one whose declaration no whole run has proved. */
export function capabilityTable(): string {
  const all = runs();
  const vendorsThatRun = (wanted: AgentMode): number =>
    new Set(all.filter(({ name }) => name === wanted).map(({ harness }) => harness.id)).size;
  const rows = all.map(({ harness, name, mode }) => row(harness, name, mode));
  return `${vendorsThatRun('headed')} vendors pass headed, and ${vendorsThatRun('headless')} headless.\n\n${table(HEADINGS, rows)}`;
}

/** For each harness's page, by its name: what the harness declares that it lacks, and what happens instead. */
export function lacksTables(): [page: string, table: string][] {
  const all = runs();
  return [...new Set(all.map(({ harness }) => pageOf(harness)))].map((page) => {
    const gaps = all
      .filter(({ harness }) => pageOf(harness) === page)
      .flatMap(({ name, mode }) =>
        Object.entries(mode.lacks ?? {}).map(([feature, why]) => ({ name, what: FEATURES[feature as Feature], why })),
      );
    gaps.sort((one, other) => ORDER.indexOf(one.what) - ORDER.indexOf(other.what));
    const rows = gaps.flatMap((gap) => {
      const alike = gaps.filter(({ what, why }) => what === gap.what && why === gap.why);
      return alike[0] === gap ? [[gap.what, alike.length > 1 ? 'both' : gap.name, gap.why]] : [];
    });
    return [page, table(['Missing', 'Mode', 'Details'], rows)];
  });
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
  const { adapter, busy, largestPrompt } = mode;
  return [
    `[\`${id}\`](harnesses/${pageOf(harness)}.md)`,
    name,
    oldestVersion,
    adapter ? `${testedVersion}, adapter ${adapter.version}` : testedVersion,
    String(casesPassed(harness, name)),
    INTERRUPTS[busy.interrupt],
    busy.steer ? 'joins the turn' : 'waits',
    largestPrompt < LIMITS.batchBytes ? grouped(largestPrompt) : 'no limit',
  ];
}
