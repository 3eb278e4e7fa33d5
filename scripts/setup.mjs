// Installs what a fresh clone needs: the packages and, with --tests, the programs that the tests drive.
import { spawnSync } from 'node:child_process';
import { statSync } from 'node:fs';

const succeeds = (command, stdio = 'inherit') => spawnSync('sh', ['-c', command], { stdio }).status === 0;
const has = (program) => succeeds(`command -v ${program}`, 'ignore');
const modified = (file) => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;

const INSTALLERS = {
  brew: 'brew install',
  'apt-get': 'apt-get update && apt-get install -y',
  dnf: 'dnf install -y',
  pacman: 'pacman -S --noconfirm',
  apk: 'apk add',
};

/** Installs a program if that takes no prompt, and otherwise says how to. */
function provide(program, name = program) {
  if (has(program)) return true;
  const [manager, installer] = Object.entries(INSTALLERS).find(([manager]) => has(manager)) ?? [];
  const needsSudo = manager !== 'brew' && process.getuid() !== 0;
  const command = (sudo) => (needsSudo ? `${sudo} sh -c '${installer} ${name}'` : `${installer} ${name}`);
  if (installer && succeeds(command('sudo -n'))) return true;
  console.error(`The tests need ${program}. ${installer ? `Run: ${command('sudo')}` : 'Install it, then try again.'}`);
  return false;
}

// Each caller builds for itself, and no package needs its install script.
const install = 'npm ci --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error';
const stale = modified('node_modules/.package-lock.json') < modified('package-lock.json');
if (stale && !succeeds(install)) process.exit(1);

if (process.argv.includes('--tests')) {
  if (!provide('tmux') || !provide('git') || !provide('ps', 'procps')) process.exit(1);
  // They check the files that start the daemon at login.
  if (!provide('python3') || (process.platform === 'linux' && !provide('systemd-analyze', 'systemd'))) process.exit(1);
  // Without it, only the test of its completion is skipped.
  provide('zsh');
}
