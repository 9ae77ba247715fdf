<?xml version="1.0"?>
<!-- Nav2 drives through several poses, along paths from astar_planner. For Jazzy and later. -->
<root BTCPP_format="4" main_tree_to_execute="AstarPlannerThroughPoses">
  <BehaviorTree ID="AstarPlannerThroughPoses">
    <RecoveryNode name="RetryAfterRecovery" number_of_retries="6">

      <!-- A failed plan halts FollowPath, so the robot never drives on along a blocked path. -->
      <PipelineSequence name="PlanAndFollow">
        <ControllerSelector default_controller="FollowPath" selected_controller="{controller}"/>
        <RateController hz="2.0">
          <RecoveryNode name="RetryPlanning" number_of_retries="1">
            <ReactiveSequence>
              <RemovePassedGoals input_goals="{goals}" output_goals="{goals}" radius="0.7"/>
              <ComputePathThroughPoses server_name="astar_planner/compute_path_through_poses"
                                       server_timeout="500" planner_id="GridBased"
                                       goals="{goals}" path="{path}"
                                       error_code_id="{compute_path_error_code}"/>
            </ReactiveSequence>
            <!-- The planner holds the retry until the cleared costmap has been updated. -->
            <Sequence>
              <WouldAPlannerRecoveryHelp error_code="{compute_path_error_code}"/>
              <ClearEntireCostmap service_name="global_costmap/clear_entirely_global_costmap"/>
            </Sequence>
          </RecoveryNode>
        </RateController>
        <RecoveryNode name="RetryFollowing" number_of_retries="1">
          <!-- Something that passes by must not use up one of the six recoveries. While the
               controller finds no way forward (104, 106), it stands, and plans keep coming. -->
          <RecoveryNode name="LetItPass" number_of_retries="15">
            <FollowPath path="{path}" controller_id="{controller}"
                        error_code_id="{follow_path_error_code}"/>
            <ScriptCondition code="follow_path_error_code == 104 || follow_path_error_code == 106"/>
          </RecoveryNode>
          <Sequence>
            <WouldAControllerRecoveryHelp error_code="{follow_path_error_code}"/>
            <ClearEntireCostmap service_name="local_costmap/clear_entirely_local_costmap"/>
          </Sequence>
        </RecoveryNode>
      </PipelineSequence>

      <Sequence name="RecoverIfItCanHelp">
        <Fallback>
          <WouldAPlannerRecoveryHelp error_code="{compute_path_error_code}"/>
          <WouldAControllerRecoveryHelp error_code="{follow_path_error_code}"/>
        </Fallback>
        <ReactiveFallback name="UnlessTheGoalChanges">
          <GoalUpdated/>
          <!-- Listed twice, because Lyrical starts over only with a port that Jazzy lacks. -->
          <RoundRobin name="NextRecovery">
            <Sequence name="ClearCostmaps">
              <ClearEntireCostmap service_name="local_costmap/clear_entirely_local_costmap"/>
              <ClearEntireCostmap service_name="global_costmap/clear_entirely_global_costmap"/>
            </Sequence>
            <Spin spin_dist="1.57" error_code_id="{spin_error_code}"/>
            <Wait name="WaitForTheWayToOpen" wait_duration="5.0"/>
            <BackUp backup_dist="0.3" backup_speed="0.15" error_code_id="{backup_error_code}"/>
            <Sequence name="ClearCostmaps">
              <ClearEntireCostmap service_name="local_costmap/clear_entirely_local_costmap"/>
              <ClearEntireCostmap service_name="global_costmap/clear_entirely_global_costmap"/>
            </Sequence>
            <Spin spin_dist="1.57" error_code_id="{spin_error_code}"/>
            <Wait name="WaitForTheWayToOpen" wait_duration="5.0"/>
            <BackUp backup_dist="0.3" backup_speed="0.15" error_code_id="{backup_error_code}"/>
          </RoundRobin>
        </ReactiveFallback>
      </Sequence>

    </RecoveryNode>
  </BehaviorTree>
</root>
