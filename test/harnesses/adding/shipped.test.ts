import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'toml';
import { expect, test } from 'vitest';
import { shippedRecipe } from '../../../src/harnesses/adding/recipes.js';
import { shippedManifests } from '../../../src/harnesses/manifests/shipped.js';
import { manifest } from '../../../src/protocol/manifest.js';
import { PACKAGE_NAMES, PACKAGE_VERSION } from '../../../src/protocol/packages.js';
import { scratchDirectory } from '../../support/scratch.js';
import { REPOSITORY } from '../../support/world.js';

test.for(shippedManifests(join(REPOSITORY, 'dist/manifests')))('$id can be downloaded whole', ({ id, file }) => {
  const recipe = shippedRecipe(id, readFileSync(file, 'utf8'));
  expect(recipe.tested).toBe(true);
  expect(recipe.downloads.flatMap(({ programs }) => programs).sort()).toEqual(recipe.programs.toSorted());
  for (const download of recipe.downloads.filter((each) => each.kind !== 'archive')) {
    expect(download.package).toMatch(PACKAGE_NAMES[download.kind]);
    expect(download.version).toMatch(PACKAGE_VERSION);
  }

  const moved = recipe.write(new Map(recipe.programs.map((name) => [name, `/there/${name}`])));
  const [before, after] = [recipe.write(new Map()), moved].map((text) => manifest.parse(parse(text)));
  expect(after!.command.program).toBe(`/there/${before!.command.program}`);
  const headed = before!.headed && { ...before!.headed, program: before!.headed.program?.replace(/^/, '/there/') };
  expect({ ...after, command: null }).toEqual({ ...before, headed, command: null });
});

test("pi's adapter is led to a pi that is not on PATH", () => {
  const program = join(scratchDirectory(), 'my pi');
  writeFileSync(program, '#!/bin/sh\necho ran\n', { mode: 0o700 });
  const recipe = shippedRecipe('pi', readFileSync(join(REPOSITORY, 'dist/manifests/pi.toml'), 'utf8'));
  const { env } = manifest.parse(parse(recipe.write(new Map([['pi', program]])))).command;
  // The script ends its parent when pi ends, so it gets one of its own.
  const script = join(REPOSITORY, 'src/harnesses/pi/runtime/with-tools.sh');
  const { stdout } = spawnSync('/bin/sh', ['-c', '/bin/sh "$0"; :', script], { env, encoding: 'utf8' });
  expect(stdout).toBe('ran\n');
});
