import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { type HostFrame, type Size, type ViewerFrame } from '../../../src/protocol/terminal.js';
import { viewerSocket } from '../../../src/backends/pty/viewer-socket.js';
import { openTerminal } from '../../../src/backends/pty/terminal.js';
import { readFrames, toFrame } from '../../../src/transport/framing.js';
import { dial } from '../../../src/transport/sockets.js';
import { createWorld } from '../../support/world.js';

/** The host's side of the backend in this process, with shell scripts for agents and bare sockets for viewers. */
export async function openBareTerminal(place = {}) {
  const world = createWorld();
  world.directory(join(world.nexusHome, 'run'));
  const running = { home: world.nexusHome, sessionId: 's_1', runtimeId: 'r_1', label: 'ada', place };
  const terminal = await openTerminal(running);
  onTestFinished(() => terminal.close());
  const path = viewerSocket(running);

  const run = (script: string, env = {}) =>
    terminal.run({ program: '/bin/sh', args: ['-c', script], cwd: world.project, env: { ...world.env, ...env } });

  async function view(size: Size = { columns: 80, rows: 24 }) {
    const socket = (await dial(path))!;
    const frames: HostFrame[] = [];
    const closed = readFrames(socket, (frame) => frames.push(frame as HostFrame));
    const send = (frame: ViewerFrame) => socket.write(toFrame(frame));
    const text = () => frames.map((frame) => ('text' in frame ? frame.text : '')).join('');
    send({ type: 'size', size });
    await expect.poll(() => frames[0]?.type).toBe('screen');
    return { socket, frames, closed, send, text, type: (bytes: string) => send({ type: 'keys', bytes }) };
  }

  return { world, running, terminal, path, run, view };
}
