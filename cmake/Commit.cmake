# Gives the common library `halostream_commit`, for --version --verbose. The build runs this file as a script too.

if(CMAKE_SCRIPT_MODE_FILE)
    execute_process(COMMAND git -C ${ROOT} rev-parse --short=12 HEAD RESULT_VARIABLE failed OUTPUT_VARIABLE commit
                    OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
    if(failed OR NOT EXISTS ${ROOT}/.git)
        set(commit unknown)
    endif()
    file(WRITE ${OUTPUT} "const char halostream_commit[] = \"${commit}\";\n")
    return()
endif()

# Every move of HEAD adds a line to its log.
execute_process(COMMAND git -C ${PROJECT_SOURCE_DIR} rev-parse --absolute-git-dir OUTPUT_VARIABLE git_folder
                OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
file(GLOB head_log ${git_folder}/logs/HEAD)
set(commit_source ${PROJECT_BINARY_DIR}/embedded/commit.c)
add_custom_command(OUTPUT ${commit_source}
    COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DOUTPUT=${commit_source} -P ${CMAKE_CURRENT_LIST_FILE}
    DEPENDS ${head_log} VERBATIM)
target_sources(halostream_common PRIVATE ${commit_source})
