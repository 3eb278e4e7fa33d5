// Preloaded into a daemon, it kills that daemon at the Nth write of a descriptor from the time that it is armed.
// The file in DIES_AT_WRITE holds N: an odd one dies before a write, and the next even one after it.
const fs = require('node:fs');

const trigger = process.env.DIES_AT_WRITE;
const { renameSync } = fs;

function countDown() {
  if (!fs.existsSync(trigger)) return;
  const left = Number(fs.readFileSync(trigger, 'utf8')) - 1;
  if (left > 0) return fs.writeFileSync(trigger, String(left));
  fs.rmSync(trigger);
  process.kill(process.pid, 'SIGKILL');
}

if (trigger)
  fs.renameSync = (from, to) => {
    const counts = String(to).endsWith('/descriptor.json');
    if (counts) countDown();
    renameSync(from, to);
    if (counts) countDown();
  };
