// The network between two machines: node wire-main.mjs DIRECTORY PROGRAM [arguments]
// It runs the program behind a pipe that does what DIRECTORY/state says. See wire.ts.
import { spawn } from 'node:child_process';
import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const CHECK_MS = 20;
const [directory, program, ...args] = process.argv.slice(2);

function state() {
  try {
    return JSON.parse(readFileSync(join(directory, 'state'), 'utf8'));
  } catch {
    // Its world has gone.
    return process.exit(0);
  }
}

/** Passes on bytes, and their end, in order. */
function carry(from, to, onEnd) {
  const queue = [];
  let timer;
  const flush = () => {
    clearTimeout(timer);
    const { silent, strandedBefore } = state();
    const isHeld = silent || born.era < strandedBefore;
    while (!isHeld && queue.length > 0 && queue[0].due <= performance.now()) {
      const { chunk } = queue.shift();
      if (chunk) to.write(chunk);
      else to.end(onEnd);
    }
    if (queue.length > 0) timer = setTimeout(flush, isHeld ? CHECK_MS : queue[0].due - performance.now());
  };
  const push = (chunk) => {
    const { roundTripMs } = state();
    queue.push({ chunk, due: performance.now() + roundTripMs / 2 });
    flush();
  };
  from.on('data', push).once('close', () => push(null));
  to.on('error', () => onEnd?.());
}

const born = state();
const note = (pids) => appendFileSync(join(directory, 'pids'), `${pids.join(' ')}\n`);
if (born.silent) {
  // Its first packet was lost, and the next try is far off.
  note([process.pid]);
  process.stdin.resume();
} else {
  const far = spawn(program, args, { stdio: ['pipe', 'pipe', 'inherit'], detached: true });
  note([process.pid, far.pid]);
  const exited = new Promise((resolve) => far.once('exit', resolve));
  // The far side must not learn of a hang-up here sooner than the network would tell it.
  for (const signal of ['SIGHUP', 'SIGTERM']) process.on(signal, () => process.stdin.destroy());
  carry(process.stdin, far.stdin);
  carry(far.stdout, process.stdout, async () => {
    far.stdin.end();
    far.stdout.destroy();
    process.exit((await exited) ?? 1);
  });
}
