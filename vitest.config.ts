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
          exclude: ['test/browser/**', 'test/vendors/**', 'test/package/**'],
          ...patient(120_000),
        },
      },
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
