// The repository that the run works in, with its check and its author.
import { join } from 'node:path';
import { makeRepository } from '../../support/repository.js';
import type { World } from '../../support/world.js';
import type { Job } from './jobs.js';
import { spring } from './traps.js';

export const PARALLEL = 6;
const AUTHOR = join(import.meta.dirname, 'author.mjs');

export type Project = Awaited<ReturnType<typeof makeProject>>;

export async function makeProject(world: World, jobs: Job[]) {
  await makeRepository(world);
  // The driver, the author and the check go round the wrapper, so that only Nexus's own gits are hit.
  const realGit = (await world.run('sh', ['-c', 'command -v git'])).stdout;
  const tryGit = (...args: string[]) => world.run(realGit, args, { env: { GIT_OPTIONAL_LOCKS: '0' } });
  const git = async (...args: string[]) => {
    const { failed, stdout, stderr } = await tryGit(...args);
    if (failed) throw new Error(`git ${args.join(' ')}: ${stderr}`);
    return stdout.split('\n').filter(Boolean);
  };
  const command = `program = ${JSON.stringify(process.execPath)}\nargs = ${JSON.stringify([AUTHOR, realGit])}`;
  world.write(join(world.nexusHome, 'harnesses/author.toml'), `[command]\n${command}\n`);
  world.program('check', checkScript(world, realGit));
  const write = (name: string, text: string) => world.write(join(world.project, name), text);
  write(
    'nexus.toml',
    `[work]\nharness = "author"\nheadless = true\ncheck = "check"\nland = "auto"\nparallel = ${PARALLEL}\n`,
  );
  write('diary', 'start\n');
  for (const { n, list } of jobs) {
    write(`todo/${n}`, `to do: ${n}\n`);
    if (list) write(list, 'start\n');
  }
  await git('add', '.');
  await git('commit', '-m', 'Plan the work');
  return { realGit, git, tryGit, write };
}

/** It logs the tree that it saw, and only if the files were exactly that tree. */
function checkScript(world: World, git: string) {
  return `tree=$('${git}' rev-parse 'HEAD^{tree}')
${spring(world, 'check')}
sleep 0.05
faults=$(
  for file in broken/*; do test -e "$file" && echo "$file is broken"; done
  cat ports/* 2>/dev/null | sort | uniq -d | sed 's/$/ is claimed twice/'
  grep -l '^[<=>]\\{7\\}' lists/*
)
changes=$('${git}' --no-optional-locks status --porcelain) || exit
if test -n "$faults"; then echo "red $tree" >> "$HOME/checks"; echo "$faults"; exit 1; fi
test -n "$changes" || echo "green $tree" >> "$HOME/checks"`;
}
