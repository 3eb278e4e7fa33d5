import { defineConfig } from 'vitest/config';

// The limits only end a hung test. They are wide so that a busy machine cannot fail a correct one.
const patient = (ms: number) => ({
  testTimeout: ms,
  hookTimeout: ms,
  expect: { poll: { timeout: ms / 2, interval: 100 }, requireAssertions: true },
});

export default defineConfig({
  test: {
    maxWorkers: 2,
    reporters: ['default', './test/support/no-skips.ts'],
    projects: [
      {
        test: {
          name: 'core',
          include: ['test/**/*.test.{ts,tsx}'],
          exclude: ['test/vendors/**', 'test/package/**'],
          ...patient(120_000),
        },
      },
      { test: { name: 'vendors', include: ['test/vendors/**/*.test.ts'], ...patient(300_000) } },
      { test: { name: 'package', include: ['test/package/**/*.test.ts'], ...patient(600_000) } },
    ],
  },
});
