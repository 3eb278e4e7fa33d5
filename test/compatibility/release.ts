// The released commit, built by its own build script.
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { REPOSITORY, type World } from '../support/world.js';

const RELEASE = '2295e2c';
const INSTALLED = ['bin', 'dist', 'package.json', 'oclif.manifest.json'];

/** Its directory. It is built once, from the repository's history. */
export async function buildRelease() {
  const built = join(REPOSITORY, '.tools/releases', RELEASE);
  if (existsSync(built)) return built;
  mkdirSync(join(built, '..'), { recursive: true });
  const cwd = mkdtempSync(`${built}.`);
  const git = execa({ cwd: REPOSITORY });
  await git`git archive --output ${cwd}/source.tar ${RELEASE}`;
  await execa({ cwd })`tar -xf source.tar`;
  const lock = (root: string) => readFileSync(join(root, 'package-lock.json'), 'utf8');
  if (lock(cwd) === lock(REPOSITORY)) symlinkSync(join(REPOSITORY, 'node_modules'), join(cwd, 'node_modules'));
  else await execa({ cwd })`npm ci --include=dev --ignore-scripts --no-audit --no-fund`;
  // Of two builds the later takes over, so this one has to bear the date of its release.
  const { stdout: seconds } = await git`git show --no-patch --format=%ct ${RELEASE}`;
  const clock = `data:text/javascript,Date.now=()=>${Math.min(Number(seconds) * 1000, Date.now() - 86_400_000)}`;
  await execa({ cwd })`${process.execPath} --import tsx --import ${clock} scripts/build.ts`;
  renameSync(cwd, built);
  return built;
}

/** Makes a build the world's `nexus`, in place of any that was installed, as npm does. */
export function install(world: World, build: string) {
  const root = join(world.root, 'install');
  rmSync(root, { recursive: true, force: true });
  for (const name of INSTALLED) cpSync(join(build, name), join(root, name), { recursive: true });
  symlinkSync(join(build, 'node_modules'), join(root, 'node_modules'));
  world.nexusBin = join(root, 'bin/nexus.cjs');
  world.program('nexus', `exec '${process.execPath}' '${world.nexusBin}' "$@"`);
}
