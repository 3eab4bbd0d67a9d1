/** Runs once before the tests, so that those of the command line see today's source. */
export async function setup() {
  await import('../../scripts/build.ts');
}
