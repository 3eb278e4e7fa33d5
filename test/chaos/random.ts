import fc from 'fast-check';

export function randomNumbers(seed: number) {
  const [stream] = fc.sample(fc.infiniteStream(fc.noBias(fc.nat(999_999))), { seed, numRuns: 1 });
  return () => (stream!.next().value as number) / 1_000_000;
}

export const pickWith = <T>(random: () => number, options: T[]) => options[Math.floor(random() * options.length)]!;
