// Jest hands it the tests that it found, and runs those that `pick` gives back. See jest.cjs.
module.exports = class Sequencer {
  static pick = (tests) => tests;

  sort(tests) {
    return Sequencer.pick(tests);
  }

  shard(tests) {
    return tests;
  }

  cacheResults() {}
};
