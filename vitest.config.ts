import { defineConfig } from 'vitest/config';
import { LongestFirst } from './test/support/longest-first.js';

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
    // A vendor that starts takes a whole core, and has a deadline.
    maxWorkers: 2,
    sequence: { sequencer: LongestFirst },
    globalSetup: './test/support/code-cache.ts',
    reporters: ['default', './test/support/no-skips.ts'],
    projects: [
      {
        test: {
          name: 'core',
          include: ['test/**/*.test.{ts,tsx}'],
          exclude: ['test/browser/**', 'test/vendors/**', 'test/package/**'],
          // These often wait, so a third worker fills the gaps. A project with its own count needs its own group.
          maxWorkers: 3,
          sequence: { groupOrder: 1 },
          ...patient(120_000),
        },
      },
      { test: { name: 'browser', include: ['test/browser/**/*.test.ts'], ...patient(180_000) } },
      { test: { name: 'vendors', include: ['test/vendors/**/*.test.ts'], ...patient(300_000) } },
      { test: { name: 'package', include: ['test/package/**/*.test.ts'], ...patient(600_000) } },
    ],
  },
});
