// What each whole run of the suite has proved. The capability table is made from this.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Reporter, TestModule } from 'vitest/node';
import type { Harness } from '../../../src/harnesses/harness.js';
import type { AgentMode } from '../../../src/protocol/agent.js';

const FILE = join(import.meta.dirname, 'results.json');

/** What a run held a harness to. */
export interface Claim {
  run: string;
  lacks: string;
}

declare module 'vitest' {
  interface TaskMeta {
    claim?: Claim;
  }
}

export function claimOf(harness: Harness, mode: AgentMode): Claim {
  const lacks = Object.keys(harness[mode]?.lacks ?? {});
  return { run: `${harness.id} ${harness.testedVersion} ${mode}`, lacks: lacks.sort().join(' ') };
}

export function readResults() {
  return JSON.parse(readFileSync(FILE, 'utf8')) as Record<string, { lacks: string; passed: number } | undefined>;
}

/** Notes each file whose every case has passed, and forgets one in which a case has failed. */
export default class Results implements Reporter {
  onTestModuleEnd(module: TestModule) {
    const tests = [...module.children.allTests()];
    const claim = tests.map((test) => test.meta().claim).find(Boolean);
    const states = tests.map((test) => test.result().state);
    if (!claim || states.includes('skipped')) return;
    const result = module.ok() ? { lacks: claim.lacks, passed: tests.length } : undefined;
    const versionless = (run: string) => run.replace(/ (\d+)\S* /, ' $1 ');
    const others = Object.entries(readResults()).filter(([run]) => versionless(run) !== versionless(claim.run));
    const all = [...others, [claim.run, result] as const].sort(([a], [b]) => a.localeCompare(b));
    writeFileSync(FILE, `${JSON.stringify(Object.fromEntries(all), null, 2)}\n`);
  }
}
