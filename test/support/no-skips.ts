import type { Reporter, TestModule } from 'vitest/node';

/** In CI a skipped test proves nothing, so it fails the run. */
export default class NoSkips implements Reporter {
  onTestRunEnd(modules: readonly TestModule[]) {
    const skipped = modules.flatMap((module) => [...module.children.allTests('skipped')]);
    if (!process.env.CI || skipped.length === 0) return;
    console.error(`These tests were skipped:\n${skipped.map((test) => `  ${test.fullName}`).join('\n')}`);
    process.exitCode = 1;
  }
}
