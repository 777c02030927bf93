openapi: 3.1.0
info:
  title: shaderopt
  version: 0.1.0
  description: Optimizes compiled shaders, and reports each rewrite.
components:
  schemas:
    Problem:
      type: object
      properties:
        title:
          type: string
        status:
          type: integer
        code:
          type: string
          enum:
            - invalid-option
            - bad-request
            - not-found
            - job-unfinished
            - job-cancelled
            - result-lost
            - limit-exceeded
            - not-a-module
            - malformed-module
            - queue-full
            - optimizer-failed
            - internal
            - store-full
            - unavailable
            - wait-exceeded
          description: Stable, for programs
        detail:
          type: string
          description: What went wrong and what to do, for people
        byteOffset:
          description: Where in the module the fault lies
          type: integer
        instruction:
          description: The instruction at fault
          type: string
        pass:
          description: The pass that failed
          type: string
        job:
          description: The URL of the job, which carries on
          type: string
      required:
        - title
        - status
        - code
        - detail
      additionalProperties: false
      description: RFC 9457 problem details
    Job:
      type: object
      properties:
        id:
          type: string
          format: uuid
        state:
          type: string
          enum:
            - queued
            - running
            - succeeded
            - failed
            - cancelled
        kind:
          type: string
        input:
          type: string
          description: The SHA-256 of the module
        createdAt:
          type: string
          format: date-time
        startedAt:
          type: string
          format: date-time
        finishedAt:
          type: string
          format: date-time
        cached:
          description: Whether the result came from the cache, once the job has succeeded
          type: boolean
        error:
          $ref: "#/components/schemas/Problem"
      required:
        - id
        - state
        - kind
        - input
        - createdAt
      additionalProperties: false
    Report:
      type: object
      properties:
        schemaVersion:
          type: number
          const: 1
        engine:
          type: string
        format:
          type: string
          enum:
            - spirv
            - dxil
        options:
          type: object
          properties:
            preset:
              default: speed
              description: "`none` reads, checks and writes"
              type: string
              enum:
                - speed
                - size
                - none
            passes:
              description: Run only these passes
              type: array
              items:
                type: string
                enum:
                  - dead-functions
                  - inline
                  - localize-globals
                  - split-aggregates
                  - promote-variables
                  - simplify-branches
                  - fold-constants
                  - shorten-conversions
                  - simplify-algebra
                  - simplify-composites
                  - gather-lanes
                  - forward-loads
                  - number-values
                  - propagate-constants
                  - dead-code
                  - convert-ifs
                  - unroll-loops
                  - propagate-copies
                  - dead-lanes
                  - dead-stores
                  - narrow-int64
                  - join-limbs
                  - find-carries
                  - share-outputs
                  - coalesce-memory
                  - repack-bits
                  - dead-declarations
                  - drop-capabilities
            skip:
              default: []
              description: Leave these passes out
              type: array
              items:
                type: string
                enum:
                  - dead-functions
                  - inline
                  - localize-globals
                  - split-aggregates
                  - promote-variables
                  - simplify-branches
                  - fold-constants
                  - shorten-conversions
                  - simplify-algebra
                  - simplify-composites
                  - gather-lanes
                  - forward-loads
                  - number-values
                  - propagate-constants
                  - dead-code
                  - convert-ifs
                  - unroll-loops
                  - propagate-copies
                  - dead-lanes
                  - dead-stores
                  - narrow-int64
                  - join-limbs
                  - find-carries
                  - share-outputs
                  - coalesce-memory
                  - repack-bits
                  - dead-declarations
                  - drop-capabilities
            target:
              default: generic
              description: Whose costs decide between spellings
              type: string
              enum:
                - generic
                - amd
                - nvidia
            packing:
              default: auto
              description: The spelling for bit movement, where it is legal
              type: string
              enum:
                - auto
                - vector
                - split
                - bitfield
                - shift
            bounds:
              default: robust
              description: "`assume`: the shader never relies on out-of-bounds behaviour"
              type: string
              enum:
                - robust
                - assume
            math:
              default: exact
              description: "`relaxed`: what the API permits for operations not marked precise"
              type: string
              enum:
                - exact
                - relaxed
            int64:
              default: keep
              description: "`lower`: rewrite 64-bit integer arithmetic on 32-bit pairs"
              type: string
              enum:
                - keep
                - lower
            spec:
              default: {}
              description: "Fix specialization constants, by id or name: `ID:VALUE,...`"
              type: object
              propertyNames:
                type: string
              additionalProperties:
                type: string
            strip:
              default: none
              description: "`debug` removes names and debug information"
              type: string
              enum:
                - none
                - debug
            interface:
              default: keep
              description: "`trim` drops unused resources"
              type: string
              enum:
                - keep
                - trim
            allow:
              default: []
              description: The device has these capabilities, so rewrites may add them
              type: array
              items:
                type: string
                enum:
                  - Int8
                  - Int16
                  - Float16
            onError:
              default: fail
              description: "`original`: when the optimizer itself fails on a sound module,
                return the input"
              type: string
              enum:
                - fail
                - original
            verify:
              default: false
              description: Run input and output side by side before answering
              type: boolean
            detail:
              default: summary
              description: "`summary` counts every rewrite and lists up to 100; `full` lists
                all"
              type: string
              enum:
                - summary
                - full
          required:
            - preset
            - skip
            - target
            - packing
            - bounds
            - math
            - int64
            - spec
            - strip
            - interface
            - allow
            - onError
            - verify
            - detail
          additionalProperties: false
        input:
          type: object
          properties:
            sha256:
              type: string
            bytes:
              type: integer
              minimum: 0
            instructions:
              type: integer
              minimum: 0
              description: Inside functions, less labels, delimiters, parameters and debug
                instructions
          required:
            - sha256
            - bytes
            - instructions
          additionalProperties: false
        output:
          type: object
          properties:
            sha256:
              type: string
            bytes:
              type: integer
              minimum: 0
            instructions:
              type: integer
              minimum: 0
              description: Inside functions, less labels, delimiters, parameters and debug
                instructions
          required:
            - sha256
            - bytes
            - instructions
          additionalProperties: false
        unchanged:
          description: Why the input was returned as it came, when it could not be optimized
          type: string
        featuresRemoved:
          type: array
          items:
            type: string
        passes:
          type: array
          items:
            type: object
            properties:
              name:
                type: string
              rewrites:
                type: integer
                minimum: 0
              ms:
                type: number
              rules:
                type: object
                propertyNames:
                  type: string
                additionalProperties:
                  type: integer
                  minimum: 0
            required:
              - name
              - rewrites
              - ms
              - rules
            additionalProperties: false
        rewrites:
          type: array
          items:
            type: object
            properties:
              pass:
                type: string
              function:
                description: Absent for what concerns the whole module
                type: string
              location:
                type: object
                properties:
                  file:
                    type: string
                  line:
                    type: integer
                    minimum: 0
                required:
                  - file
                  - line
                additionalProperties: false
              rule:
                type: string
              before:
                type: array
                items:
                  type: string
              after:
                type: array
                items:
                  type: string
            required:
              - pass
              - rule
              - before
              - after
            additionalProperties: false
        rewritesOmitted:
          type: integer
          minimum: 0
        missed:
          type: array
          items:
            type: object
            properties:
              pass:
                type: string
              function:
                description: Absent for what concerns the whole module
                type: string
              location:
                type: object
                properties:
                  file:
                    type: string
                  line:
                    type: integer
                    minimum: 0
                required:
                  - file
                  - line
                additionalProperties: false
              reason:
                type: string
              hint:
                type: string
            required:
              - pass
              - reason
              - hint
            additionalProperties: false
        verification:
          description: With `verify=true`
          type: object
          properties:
            verdict:
              type: string
              enum:
                - agrees
                - differs
                - inconclusive
            runs:
              type: integer
              minimum: 0
              description: How many runs of the input and the output were compared to their
                end
            blocks:
              type: integer
              minimum: 0
              description: The input's blocks that an entry point can reach
            blocksReached:
              type: integer
              minimum: 0
              description: Those that were reached in the compared part of any run
            coverage:
              type: number
              description: "`blocksReached` as a share of `blocks`"
            reason:
              description: What differs, or why there is no verdict
              type: string
            pass:
              description: The first pass that makes the output differ
              type: string
            inputs:
              description: The first inputs of the run that differs
              type: array
              items:
                type: string
          required:
            - verdict
            - runs
            - blocks
            - blocksReached
            - coverage
          additionalProperties: false
      required:
        - schemaVersion
        - engine
        - format
        - options
        - input
        - output
        - featuresRemoved
        - passes
        - rewrites
        - rewritesOmitted
        - missed
      additionalProperties: false
paths:
  /v1/optimize:
    post:
      operationId: optimize
      summary: Optimize a module and wait for the result
      description: "With `Accept: application/octet-stream` the answer is the module
        alone, and `Link` leads to the report."
      requestBody:
        required: true
        content:
          application/octet-stream:
            schema:
              type: string
              format: binary
          multipart/form-data:
            schema:
              type: object
              properties:
                module:
                  type: string
                  format: binary
              required:
                - module
      parameters:
        - schema:
            default: speed
            type: string
            enum:
              - speed
              - size
              - none
          in: query
          name: preset
          required: false
          description: "`none` reads, checks and writes"
        - schema:
            type: array
            items:
              type: string
              enum:
                - dead-functions
                - inline
                - localize-globals
                - split-aggregates
                - promote-variables
                - simplify-branches
                - fold-constants
                - shorten-conversions
                - simplify-algebra
                - simplify-composites
                - gather-lanes
                - forward-loads
                - number-values
                - propagate-constants
                - dead-code
                - convert-ifs
                - unroll-loops
                - propagate-copies
                - dead-lanes
                - dead-stores
                - narrow-int64
                - join-limbs
                - find-carries
                - share-outputs
                - coalesce-memory
                - repack-bits
                - dead-declarations
                - drop-capabilities
          in: query
          name: passes
          required: false
          description: Run only these passes
        - schema:
            type: array
            items:
              type: string
              enum:
                - dead-functions
                - inline
                - localize-globals
                - split-aggregates
                - promote-variables
                - simplify-branches
                - fold-constants
                - shorten-conversions
                - simplify-algebra
                - simplify-composites
                - gather-lanes
                - forward-loads
                - number-values
                - propagate-constants
                - dead-code
                - convert-ifs
                - unroll-loops
                - propagate-copies
                - dead-lanes
                - dead-stores
                - narrow-int64
                - join-limbs
                - find-carries
                - share-outputs
                - coalesce-memory
                - repack-bits
                - dead-declarations
                - drop-capabilities
          in: query
          name: skip
          required: false
          description: Leave these passes out
        - schema:
            default: generic
            type: string
            enum:
              - generic
              - amd
              - nvidia
          in: query
          name: target
          required: false
          description: Whose costs decide between spellings
        - schema:
            default: auto
            type: string
            enum:
              - auto
              - vector
              - split
              - bitfield
              - shift
          in: query
          name: packing
          required: false
          description: The spelling for bit movement, where it is legal
        - schema:
            default: robust
            type: string
            enum:
              - robust
              - assume
          in: query
          name: bounds
          required: false
          description: "`assume`: the shader never relies on out-of-bounds behaviour"
        - schema:
            default: exact
            type: string
            enum:
              - exact
              - relaxed
          in: query
          name: math
          required: false
          description: "`relaxed`: what the API permits for operations not marked precise"
        - schema:
            default: keep
            type: string
            enum:
              - keep
              - lower
          in: query
          name: int64
          required: false
          description: "`lower`: rewrite 64-bit integer arithmetic on 32-bit pairs"
        - schema:
            type: string
          in: query
          name: spec
          required: false
          description: "Fix specialization constants, by id or name: `ID:VALUE,...`"
        - schema:
            default: none
            type: string
            enum:
              - none
              - debug
          in: query
          name: strip
          required: false
          description: "`debug` removes names and debug information"
        - schema:
            default: keep
            type: string
            enum:
              - keep
              - trim
          in: query
          name: interface
          required: false
          description: "`trim` drops unused resources"
        - schema:
            type: array
            items:
              type: string
              enum:
                - Int8
                - Int16
                - Float16
          in: query
          name: allow
          required: false
          description: The device has these capabilities, so rewrites may add them
        - schema:
            default: fail
            type: string
            enum:
              - fail
              - original
          in: query
          name: onError
          required: false
          description: "`original`: when the optimizer itself fails on a sound module,
            return the input"
        - schema:
            type: boolean
          in: query
          name: verify
          required: false
          description: Run input and output side by side before answering
        - schema:
            default: summary
            type: string
            enum:
              - summary
              - full
          in: query
          name: detail
          required: false
          description: "`summary` counts every rewrite and lists up to 100; `full` lists
            all"
        - schema:
            default: "true"
            type: string
            enum:
              - "true"
              - "false"
          in: query
          name: cache
          required: false
          description: "`false` recomputes"
      responses:
        "200":
          description: The optimized module
          content:
            application/json:
              schema:
                type: object
                properties:
                  id:
                    type: string
                    format: uuid
                  module:
                    type: string
                    format: byte
                  report:
                    $ref: "#/components/schemas/Report"
                required:
                  - id
                  - module
                  - report
                additionalProperties: false
            application/octet-stream:
              schema:
                type: string
                format: binary
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/jobs:
    post:
      operationId: submitJob
      summary: Queue a module
      requestBody:
        required: true
        content:
          application/octet-stream:
            schema:
              type: string
              format: binary
          multipart/form-data:
            schema:
              type: object
              properties:
                module:
                  type: string
                  format: binary
              required:
                - module
      parameters:
        - schema:
            default: optimize
            type: string
            enum:
              - optimize
          in: query
          name: kind
          required: false
        - schema:
            default: speed
            type: string
            enum:
              - speed
              - size
              - none
          in: query
          name: preset
          required: false
          description: "`none` reads, checks and writes"
        - schema:
            type: array
            items:
              type: string
              enum:
                - dead-functions
                - inline
                - localize-globals
                - split-aggregates
                - promote-variables
                - simplify-branches
                - fold-constants
                - shorten-conversions
                - simplify-algebra
                - simplify-composites
                - gather-lanes
                - forward-loads
                - number-values
                - propagate-constants
                - dead-code
                - convert-ifs
                - unroll-loops
                - propagate-copies
                - dead-lanes
                - dead-stores
                - narrow-int64
                - join-limbs
                - find-carries
                - share-outputs
                - coalesce-memory
                - repack-bits
                - dead-declarations
                - drop-capabilities
          in: query
          name: passes
          required: false
          description: Run only these passes
        - schema:
            type: array
            items:
              type: string
              enum:
                - dead-functions
                - inline
                - localize-globals
                - split-aggregates
                - promote-variables
                - simplify-branches
                - fold-constants
                - shorten-conversions
                - simplify-algebra
                - simplify-composites
                - gather-lanes
                - forward-loads
                - number-values
                - propagate-constants
                - dead-code
                - convert-ifs
                - unroll-loops
                - propagate-copies
                - dead-lanes
                - dead-stores
                - narrow-int64
                - join-limbs
                - find-carries
                - share-outputs
                - coalesce-memory
                - repack-bits
                - dead-declarations
                - drop-capabilities
          in: query
          name: skip
          required: false
          description: Leave these passes out
        - schema:
            default: generic
            type: string
            enum:
              - generic
              - amd
              - nvidia
          in: query
          name: target
          required: false
          description: Whose costs decide between spellings
        - schema:
            default: auto
            type: string
            enum:
              - auto
              - vector
              - split
              - bitfield
              - shift
          in: query
          name: packing
          required: false
          description: The spelling for bit movement, where it is legal
        - schema:
            default: robust
            type: string
            enum:
              - robust
              - assume
          in: query
          name: bounds
          required: false
          description: "`assume`: the shader never relies on out-of-bounds behaviour"
        - schema:
            default: exact
            type: string
            enum:
              - exact
              - relaxed
          in: query
          name: math
          required: false
          description: "`relaxed`: what the API permits for operations not marked precise"
        - schema:
            default: keep
            type: string
            enum:
              - keep
              - lower
          in: query
          name: int64
          required: false
          description: "`lower`: rewrite 64-bit integer arithmetic on 32-bit pairs"
        - schema:
            type: string
          in: query
          name: spec
          required: false
          description: "Fix specialization constants, by id or name: `ID:VALUE,...`"
        - schema:
            default: none
            type: string
            enum:
              - none
              - debug
          in: query
          name: strip
          required: false
          description: "`debug` removes names and debug information"
        - schema:
            default: keep
            type: string
            enum:
              - keep
              - trim
          in: query
          name: interface
          required: false
          description: "`trim` drops unused resources"
        - schema:
            type: array
            items:
              type: string
              enum:
                - Int8
                - Int16
                - Float16
          in: query
          name: allow
          required: false
          description: The device has these capabilities, so rewrites may add them
        - schema:
            default: fail
            type: string
            enum:
              - fail
              - original
          in: query
          name: onError
          required: false
          description: "`original`: when the optimizer itself fails on a sound module,
            return the input"
        - schema:
            type: boolean
          in: query
          name: verify
          required: false
          description: Run input and output side by side before answering
        - schema:
            default: summary
            type: string
            enum:
              - summary
              - full
          in: query
          name: detail
          required: false
          description: "`summary` counts every rewrite and lists up to 100; `full` lists
            all"
        - schema:
            default: "true"
            type: string
            enum:
              - "true"
              - "false"
          in: query
          name: cache
          required: false
          description: "`false` recomputes"
      responses:
        "202":
          description: The job. `Location` is its URL.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Job"
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
    get:
      operationId: listJobs
      summary: List jobs, newest first
      parameters:
        - schema:
            type: string
            enum:
              - queued
              - running
              - succeeded
              - failed
              - cancelled
          in: query
          name: state
          required: false
        - schema:
            default: 50
            type: integer
            minimum: 1
            maximum: 1000
          in: query
          name: limit
          required: false
        - schema:
            type: string
            format: uuid
          in: query
          name: cursor
          required: false
          description: The `next` of the page before
      responses:
        "200":
          description: A page of jobs
          content:
            application/json:
              schema:
                type: object
                properties:
                  jobs:
                    type: array
                    items:
                      $ref: "#/components/schemas/Job"
                  next:
                    description: The `cursor` of the next page. Only its absence ends the list.
                    type: string
                    format: uuid
                required:
                  - jobs
                additionalProperties: false
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/jobs/{id}:
    get:
      operationId: getJob
      summary: Read a job, or wait for it
      parameters:
        - schema:
            default: 0
            type: number
            minimum: 0
          in: query
          name: wait
          required: false
          description: Seconds to wait for the job to finish, up to the server's limit
        - schema:
            type: string
          in: path
          name: id
          required: true
      responses:
        "200":
          description: The job
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Job"
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
    delete:
      operationId: deleteJob
      summary: Cancel an unfinished job, or delete a finished one
      parameters:
        - schema:
            type: string
          in: path
          name: id
          required: true
      responses:
        "200":
          description: The job, now cancelled
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Job"
        "204":
          description: The job is deleted
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/jobs/{id}/module:
    get:
      operationId: getJobModule
      summary: The optimized module
      parameters:
        - schema:
            type: string
          in: path
          name: id
          required: true
      responses:
        "200":
          description: The optimized module
          content:
            application/octet-stream:
              schema:
                type: string
                format: binary
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/jobs/{id}/report:
    get:
      operationId: getJobReport
      summary: The report
      parameters:
        - schema:
            type: string
          in: path
          name: id
          required: true
      responses:
        "200":
          description: The report
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Report"
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/jobs/{id}/diff:
    get:
      operationId: getJobDiff
      summary: A unified diff of the disassembly
      parameters:
        - schema:
            type: string
          in: path
          name: id
          required: true
      responses:
        "200":
          description: A unified diff of the disassembly
          content:
            text/plain; charset=utf-8:
              schema:
                type: string
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/passes:
    get:
      operationId: listPasses
      summary: List the passes
      responses:
        "200":
          description: The names that `passes` and `skip` take
          content:
            application/json:
              schema:
                type: object
                properties:
                  passes:
                    readOnly: true
                    type: array
                    items:
                      type: object
                      properties:
                        name:
                          type: string
                        summary:
                          type: string
                      required:
                        - name
                        - summary
                      additionalProperties: false
                required:
                  - passes
                additionalProperties: false
  /healthz:
    get:
      operationId: health
      summary: Whether the process is alive
      responses:
        "200":
          description: All is well
          content:
            application/json:
              schema:
                type: object
                properties:
                  status:
                    type: string
                    enum:
                      - ok
                required:
                  - status
                additionalProperties: false
  /readyz:
    get:
      operationId: ready
      summary: Whether the job store answers
      responses:
        "200":
          description: All is well
          content:
            application/json:
              schema:
                type: object
                properties:
                  status:
                    type: string
                    enum:
                      - ok
                required:
                  - status
                additionalProperties: false
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
