// Installs what a fresh clone needs: the packages and, with --tmux, tmux.
import { spawnSync } from 'node:child_process';
import { statSync } from 'node:fs';

const succeeds = (command, stdio = 'inherit') => spawnSync('sh', ['-c', command], { stdio }).status === 0;
const has = (program) => succeeds(`command -v ${program}`, 'ignore');
const modified = (file) => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;

const TMUX_INSTALLERS = {
  brew: 'brew install tmux',
  'apt-get': 'apt-get update && apt-get install -y tmux',
  dnf: 'dnf install -y tmux',
  pacman: 'pacman -S --noconfirm tmux',
  apk: 'apk add tmux',
};

function installTmux() {
  const [manager, command] = Object.entries(TMUX_INSTALLERS).find(([program]) => has(program)) ?? [];
  const needsSudo = manager !== 'brew' && process.getuid() !== 0;
  if (command && succeeds(needsSudo ? `sudo -n sh -c '${command}'` : command)) return;
  const step = command ? `Run: ${needsSudo ? `sudo sh -c '${command}'` : command}` : 'Install it, then try again.';
  console.error(`The tests need tmux 3.2 or later. ${step}`);
  process.exit(1);
}

const stale = modified('node_modules/.package-lock.json') < modified('package-lock.json');
if (stale && !succeeds('npm ci --include=dev --no-audit --no-fund --loglevel=error')) process.exit(1);
if (process.argv.includes('--tmux') && !has('tmux')) installTmux();
