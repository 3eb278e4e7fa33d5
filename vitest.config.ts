import { globSync } from 'glob';
import { defineConfig } from 'vitest/config';
import { LongestFirst } from './test/support/longest-first.js';

/** These start daemons and agents, which takes a few seconds for each test. */
const END_TO_END = [
  'test/{e2e,backends/tmux}/**/*.test.ts',
  'test/chaos/**/{chaos,run}.test.ts',
  'test/{backends/pty/{attach,terminal},cli/completion,compatibility/release,harnesses/claude/headed}.test.ts',
  'test/ui/top/**/dashboard.test.ts',
];
/** Those of them that `npm test` runs, with all other tests. `npm run test:thorough` runs the rest. */
const MAIN_FEATURES = [
  'test/e2e/{lifecycle,delivery,agents-as-senders,requests,record,teams,usage,alerts,manifests,harness-add}.test.ts',
  'test/e2e/{tasks/{init,flow},worktrees/launch,machines/addresses}.test.ts',
  'test/e2e/{changes/handoff,restarts/restore,unattended/sleep}.test.ts',
  'test/backends/tmux/{pane,adoption/rules}.test.ts',
];
const THOROUGH = globSync(END_TO_END, { cwd: import.meta.dirname, ignore: MAIN_FEATURES });

// The limits only end a hung test. They are wide so that a busy machine cannot fail a correct one.
const patient = (ms: number) => ({
  testTimeout: ms,
  hookTimeout: ms,
  expect: { poll: { timeout: ms / 2, interval: 100 }, requireAssertions: true },
  // Node loads the built client as it is.
  server: { deps: { external: [/\/dist\/client\.js$/] } },
});

export default defineConfig({
  test: {
    // A test waits for about a third of its time, so three fill two cores. More would only bring deadlines nearer.
    maxWorkers: 3,
    sequence: { sequencer: LongestFirst },
    globalSetup: './test/support/code-cache.ts',
    reporters: ['default', './test/support/no-skips.ts'],
    projects: [
      {
        test: {
          name: 'core',
          include: ['test/**/*.test.{ts,tsx}'],
          exclude: ['test/browser/**', 'test/vendors/**', 'test/package/**', ...THOROUGH],
          ...patient(120_000),
        },
      },
      { test: { name: 'thorough', include: THOROUGH, ...patient(120_000) } },
      {
        test: {
          name: 'browser',
          include: ['test/browser/**/*.test.ts'],
          // A browser is many processes. A project with its own count needs its own group.
          maxWorkers: 2,
          sequence: { groupOrder: 1 },
          ...patient(180_000),
        },
      },
      { test: { name: 'vendors', include: ['test/vendors/**/*.test.ts'], ...patient(300_000) } },
      { test: { name: 'package', include: ['test/package/**/*.test.ts'], ...patient(600_000) } },
    ],
  },
});
