// Installs what a fresh clone needs: the packages and, with --tests, the programs that the tests drive.
import { spawnSync } from 'node:child_process';
import { mkdirSync, statSync } from 'node:fs';

const succeeds = (command, stdio = 'inherit') => spawnSync('sh', ['-c', command], { stdio }).status === 0;
const has = (program) => succeeds(`PATH=$PATH:/usr/sbin; command -v ${program}`, 'ignore');
const modified = (file) => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;

const INSTALLERS = {
  brew: 'brew install',
  'apt-get': 'apt-get update && apt-get install -y',
  dnf: 'dnf install -y',
  pacman: 'pacman -S --noconfirm',
  apk: 'apk add',
};

const [manager, installer] = Object.entries(INSTALLERS).find(([manager]) => has(manager)) ?? [];

/** Installs a program if that takes no prompt, and otherwise says how to. */
function provide(program, name = program, around = (script) => script) {
  if (has(program)) return true;
  const needsSudo = manager !== 'brew' && process.getuid() !== 0;
  const script = around(`${installer} ${name}`);
  const command = (sudo) => (needsSudo ? `${sudo} sh -c '${script}'` : script);
  if (installer && succeeds(command('sudo -n'))) return true;
  console.error(`The tests need ${program}. ${installer ? `Run: ${command('sudo')}` : 'Install it, then try again.'}`);
  return false;
}

/** The tests run sshd on a pipe, and need no service. Debian would start one unless this file is there, and Fedora enable one. */
function withoutService(script) {
  const flag = '/etc/ssh/sshd_not_to_be_run';
  const disable = 'for unit in ssh.socket ssh.service sshd.service; do systemctl disable $unit; done 2>/dev/null';
  return `touch ${flag} && ${script}; status=$?; ${disable}; rm -f ${flag}; exit $status`;
}

/** macOS comes with both. */
function provideOpenSsh() {
  const [client, server] = {
    'apt-get': ['openssh-client', 'openssh-server'],
    dnf: ['openssh-clients', 'openssh-server'],
    apk: ['openssh-client', 'openssh-server'],
  }[manager] ?? ['openssh', 'openssh'];
  if (!provide('ssh', client) || !provide('sshd', server, withoutService)) return false;
  // As root, sshd wants the directory that its service would make.
  if (process.platform === 'linux' && process.getuid() === 0) mkdirSync('/run/sshd', { recursive: true, mode: 0o755 });
  return true;
}

// Each caller builds for itself, and no package needs its install script.
const install = 'npm ci --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error';
const stale = modified('node_modules/.package-lock.json') < modified('package-lock.json');
if (stale && !succeeds(install)) process.exit(1);

if (process.argv.includes('--tests')) {
  if (!provide('tmux') || !provide('git') || !provide('ps', 'procps')) process.exit(1);
  // They check the files that start the daemon at login.
  if (!provide('python3') || (process.platform === 'linux' && !provide('systemd-analyze', 'systemd'))) process.exit(1);
  if (!provideOpenSsh()) process.exit(1);
  // Without one of these, only the tests in that shell are skipped.
  provide('zsh');
  provide('fish');
}
