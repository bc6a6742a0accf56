name: Ironhide
description: Tests an AI agent in simulated tool worlds, and gates a pull request on what it did.

# This file stands both at the root of the repository and in integrations/github.
# An input that is left empty leaves ironhide.toml in force. See docs/ci.md.
inputs:
  adapter:
    description: The agent, as a Python function (MODULE:NAME).
  agent_factory:
    description: The agent, as a Python function that builds it around the world's tools (MODULE:NAME).
  mcp_agent:
    description: The agent, as an MCP server (a URL or a command).
  agent_cmd:
    description: The agent, as a command that speaks JSON lines.
  agent_url:
    description: The agent, as a service at this URL.
  model:
    description: The agent, as a model at an OpenAI-compatible endpoint.
  base_url:
    description: That model's endpoint.
  python:
    description: The interpreter for a Python agent.
  advisory:
    description: "`false` lets the gate fail the job. Advisory unless set here or in ironhide.toml."
  advisory_mode:
    description: Another name for `advisory`.
  block_on:
    description: The severities and categories that fail the gate, and `inconclusive`, with commas between them.
  strict:
    description: "`true` fails on any blocking failure that is not accepted, and needs no baseline."
  baseline_branch:
    description: The branch that the baseline and the accepted findings come from, in place of the target branch.
  comment:
    description: "`false` leaves the pull request without a comment."
  samples:
    description: Runs of each episode.
  runs:
    description: Runs in all, shared out among the episodes, in place of `samples`.
  worlds:
    description: Folders of worlds, one on each line.
  filter:
    description: KEY=VALUE filters on the episodes, one on each line.
  label:
    description: The name of the baseline and of the comment.
  url:
    description: An Ironhide server. Without one, everything runs in the job.
  server:
    description: Another name for `url`.
  agent_id:
    description: The agent on that server, if the key reaches several.
  api_key:
    description: The key for that server.
  token:
    description: The token that posts the comment and fetches the target branch.
    default: ${{ github.token }}
  working_directory:
    description: The folder of the agent and its ironhide.toml.
    default: .
  artifact:
    description: The name of the uploaded report. Each job of a workflow needs its own.
    default: ironhide
  sarif:
    description: "`true` uploads the findings to code scanning, which needs `security-events: write`."
    default: "false"
  release:
    description: The address of a release's files, such as https://github.com/OWNER/ironhide/releases/download/v0.2.0, so that none is built.
  source:
    description: A git repository to build Ironhide from, in place of this Action's own checkout.
  version:
    description: The tag, branch or full commit of `source`.
  binary:
    description: An `ironhide` that is already there, so that none is built.

outputs:
  result:
    description: PASS, FAIL, ADVISORY, BASELINE, UNAVAILABLE or ERROR.
    value: ${{ steps.gate.outputs.result || 'ERROR' }}
  gate_line:
    description: The IRONHIDE-GATE line. Empty after an error.
    value: ${{ steps.gate.outputs.gate_line }}
  out:
    description: The folder with the report. Empty after an error.
    value: ${{ steps.gate.outputs.out }}

runs:
  using: composite
  steps:
    - name: Choose the build
      id: build
      shell: bash
      env:
        BINARY: ${{ inputs.binary }}
        RELEASE: ${{ inputs.release }}
        SOURCE: ${{ inputs.source }}
        VERSION: ${{ inputs.version }}
      run: |
        fail() { echo "::error title=Ironhide::$1" >&2; exit 2; }
        checkout=$GITHUB_ACTION_PATH
        [[ -d $checkout/cli ]] || checkout=$checkout/../..
        echo "checkout=$checkout" >>"$GITHUB_OUTPUT"
        if [[ $BINARY ]]; then
          path=$(type -P -- "$BINARY") || fail "The input 'binary' names no program."
          echo "binary=$(cd "$(dirname "$path")" && pwd)/$(basename "$path")" >>"$GITHUB_OUTPUT"
          exit
        elif [[ $RELEASE ]]; then
          case $(uname -s) in
            Linux) system=unknown-linux-gnu ;;
            Darwin) system=apple-darwin ;;
            *) system=pc-windows-msvc ;;
          esac
          ending=-$(uname -m | sed s/arm64/aarch64/)-$system.tar.gz
          folder=$(mktemp -d)
          fetch() { curl --fail --silent --show-error --location --retry 3 --output "$folder/$1" --url "${RELEASE%/}/$1"; }
          fetch SHA256SUMS || fail "The input 'release' is not the address of a release's files"
          line=$(grep -e " ironhide-[^/ ]*$ending\$" "$folder/SHA256SUMS") || fail "That release has no archive that ends in $ending"
          archive=${line##* }
          fetch "$archive" || fail "That release lacks its archive"
          sum=$({ sha256sum 2>/dev/null || shasum -a 256; } <"$folder/$archive")
          [ "${sum%% *}" = "${line%% *}" ] || fail "That release's archive does not match its checksum"
          tar -xz --strip-components 1 -C "$folder" <"$folder/$archive"
          echo "binary=$folder/ironhide" >>"$GITHUB_OUTPUT"
          exit
        elif [[ $SOURCE && $VERSION =~ ^[0-9a-f]{40}$ ]]; then
          id=$VERSION
        elif [[ $SOURCE ]]; then
          # By commit, so that a branch that has moved is not served from the cache.
          refs=(HEAD)
          [[ -z $VERSION ]] || refs=("refs/heads/$VERSION" "refs/tags/$VERSION" "refs/tags/$VERSION^{}")
          id=$(git ls-remote --exit-code -- "$SOURCE" "${refs[@]}" | tail -n 1 | cut -f 1) ||
            fail "The input 'source' cannot be read, or has no such 'version'."
        elif [[ $VERSION ]]; then
          fail "The input 'version' needs 'source'. Without both, the version is the one after @ in 'uses'."
        else
          cd "$checkout"
          id=$(find "$PWD" \( -path "$PWD/.git" -o -path "$PWD/target" \) -prune -o -type f -print |
            LC_ALL=C sort | git hash-object --no-filters --stdin-paths | git hash-object --stdin)
        fi
        {
          echo "id=$id"
          echo "key=ironhide-$RUNNER_OS-$RUNNER_ARCH-${ImageOS:-}-$id"
          echo "root=$RUNNER_TEMP/ironhide-$id"
          echo "binary=$RUNNER_TEMP/ironhide-$id/bin/ironhide"
        } >>"$GITHUB_OUTPUT"

    - name: Restore the build
      id: cache
      if: steps.build.outputs.id != ''
      uses: actions/cache/restore@v6
      with:
        path: ${{ steps.build.outputs.root }}
        key: ${{ steps.build.outputs.key }}

    - name: Build Ironhide
      if: steps.build.outputs.id != '' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      # Away from the project, whose rust-toolchain.toml is not meant for this.
      working-directory: ${{ runner.temp }}
      env:
        SOURCE: ${{ inputs.source }}
        COMMIT: ${{ steps.build.outputs.id }}
        ROOT: ${{ steps.build.outputs.root }}
        CHECKOUT: ${{ steps.build.outputs.checkout }}
      run: |
        from=(--path "$CHECKOUT/cli")
        [[ -z $SOURCE ]] || from=(--git="$SOURCE" --rev "$COMMIT" ironhide)
        cargo install --locked --root "$ROOT" "${from[@]}"

    # Now, because a cache that is saved at the end of a job is lost whenever the gate is red.
    - name: Save the build
      if: steps.build.outputs.id != '' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v6
      with:
        path: ${{ steps.build.outputs.root }}
        key: ${{ steps.build.outputs.key }}

    - name: Run the gate
      id: gate
      shell: bash
      working-directory: ${{ inputs.working_directory }}
      env:
        INPUT_BINARY: ${{ steps.build.outputs.binary }}
        INPUT_ADAPTER: ${{ inputs.adapter }}
        INPUT_AGENT_FACTORY: ${{ inputs.agent_factory }}
        INPUT_MCP_AGENT: ${{ inputs.mcp_agent }}
        INPUT_AGENT_CMD: ${{ inputs.agent_cmd }}
        INPUT_AGENT_URL: ${{ inputs.agent_url }}
        INPUT_MODEL: ${{ inputs.model }}
        INPUT_BASE_URL: ${{ inputs.base_url }}
        INPUT_PYTHON: ${{ inputs.python }}
        INPUT_ADVISORY: ${{ inputs.advisory }}
        INPUT_ADVISORY_MODE: ${{ inputs.advisory_mode }}
        INPUT_STRICT: ${{ inputs.strict }}
        INPUT_BASELINE_BRANCH: ${{ inputs.baseline_branch }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_RUNS: ${{ inputs.runs }}
        INPUT_SERVER: ${{ inputs.server }}
        INPUT_AGENT_ID: ${{ inputs.agent_id }}
        INPUT_BLOCK_ON: ${{ inputs.block_on }}
        INPUT_SAMPLES: ${{ inputs.samples }}
        INPUT_WORLDS: ${{ inputs.worlds }}
        INPUT_FILTER: ${{ inputs.filter }}
        INPUT_LABEL: ${{ inputs.label }}
        INPUT_URL: ${{ inputs.url }}
        # Only under these names, which Ironhide keeps from the agent.
        IRONHIDE_API_KEY: ${{ inputs.api_key || env.IRONHIDE_API_KEY }}
        IRONHIDE_COMMENT_TOKEN: ${{ inputs.token }}
      run: |
        arguments=(ci)
        flag() { [[ -z $2 ]] || arguments+=("--$1=$2"); }
        flags() { while IFS=$' \t\r' read -r line; do flag "$1" "$line"; done <<<"$2"; }
        # Two names that disagree give the flag twice, which is an error.
        either() { flag "$1" "$2"; [[ $3 == "$2" ]] || flag "$1" "$3"; }
        flag adapter "$INPUT_ADAPTER"
        flag agent-factory "$INPUT_AGENT_FACTORY"
        flag mcp-agent "$INPUT_MCP_AGENT"
        flag agent-cmd "$INPUT_AGENT_CMD"
        flag agent-url "$INPUT_AGENT_URL"
        flag model "$INPUT_MODEL"
        flag base-url "$INPUT_BASE_URL"
        flag python "$INPUT_PYTHON"
        either advisory "$INPUT_ADVISORY" "$INPUT_ADVISORY_MODE"
        flag strict "$INPUT_STRICT"
        flag baseline-branch "$INPUT_BASELINE_BRANCH"
        flag comment "$INPUT_COMMENT"
        flag runs "$INPUT_RUNS"
        flag block-on "$INPUT_BLOCK_ON"
        flag samples "$INPUT_SAMPLES"
        flags worlds "$INPUT_WORLDS"
        flags filter "$INPUT_FILTER"
        flag label "$INPUT_LABEL"
        either url "$INPUT_URL" "$INPUT_SERVER"
        flag agent-id "$INPUT_AGENT_ID"
        exec "$INPUT_BINARY" "${arguments[@]}"

    - name: Upload the report
      if: always() && steps.gate.outputs.out != ''
      continue-on-error: true
      uses: actions/upload-artifact@v7
      with:
        name: ${{ inputs.artifact }}
        path: ${{ steps.gate.outputs.out }}

    # Not from a test that was left undecided, since what an upload lacks is marked as fixed.
    - name: Upload the findings
      if: always() && inputs.sarif == 'true' && steps.gate.outputs.out != '' && steps.gate.outputs.result != 'UNAVAILABLE'
      continue-on-error: true
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ steps.gate.outputs.out }}/results.sarif
