import { appendFileSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { hookPayload } from '../../../src/harnesses/claude/payloads.js';
import { SessionFiles } from '../../../src/harnesses/claude/headed/session.js';
import { toFrame } from '../../../src/transport/framing.js';
import { createWorld } from '../../support/world.js';
import { hook, turnDuration } from './payloads.js';

const HOUR = 3_600_000;

test("a fork's copied history is passed over, and new rows are not, even after the clock is set back", () => {
  const world = createWorld();
  const path = world.write('fork.jsonl', '');
  const files = new SessionFiles(world.home, () => {});
  onTestFinished(() => (files.close(), void vi.useRealTimers()));
  files.followConversation(hookPayload.parse(hook('SessionStart', '', { transcript_path: path })), false);
  const readAfterRowAt = (time: number) => {
    appendFileSync(path, toFrame({ ...turnDuration, timestamp: new Date(time) }));
    return files.read();
  };

  expect(readAfterRowAt(Date.now() - HOUR)).toHaveLength(0);
  expect(readAfterRowAt(Date.now())).toHaveLength(1);
  vi.setSystemTime(Date.now() - HOUR);
  expect(readAfterRowAt(Date.now() - 100)).toHaveLength(1);
});
